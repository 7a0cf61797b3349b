#include "lib/transform/curate/decontaminate.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"
#include "lib/transform/curate/word_grams.hpp"

namespace tokmill::cmd {
namespace {

void run(const DecontaminateOptions& options, Console& console) {
  if (options.against.paths.empty() && options.against.files_from.empty())
    throw UsageError("--against is required; see 'tokmill decontaminate --help'");
  const Manifest manifest = decontaminate(options, console.run_options());
  const Json& against = manifest.steps.back()["against_counts"];
  console.info(fmt::format("compared with {}", counted(against["texts"].count(), "text")));
  warn_of_losses(console, against);
  Json result = describe_chosen(console, options.common.prefix, manifest);
  result.set("against", against);
  console.print_result(result);
}

}  // namespace

Command decontaminate_command() {
  const auto options = std::make_shared<DecontaminateOptions>();
  TransformOptions& common = options->common;
  OptionGroup reading = input_options(options->against);
  reading.title = "Texts to avoid";
  reading.options.front().names = "--against";
  return {"decontaminate",
          "Drop documents that share a run of words with other texts",
          "  tokmill decontaminate data/web --against evals/ -o data/clean\n"
          "  tokmill decontaminate data/web --against test.parquet --join question,answer -o "
          "data/clean",
          {{"Decontaminating",
            {dataset_argument(common.source), prefix_option(common.prefix),
             number("--ngram", "How many words in a row (default: 13)", options->ngram, 1,
                    WordGrams::kMostWords),
             force_option(common.force)}},
           reading,
           choosing_options(options->against.fields),
           decoding_options(options->decoding, "Of the dataset (default: the manifest's)"),
           memory_options(common.memory)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
