#include "lib/pipeline/encode.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"

namespace tokmill::cmd {
namespace {

void run(const EncodeOptions& options, Console& console) {
  if (options.prefix.ends_with(".bin") || options.prefix.ends_with(".idx")) {
    console.warn(fmt::format("-o is a prefix, so the ids go to {}.bin", options.prefix));
  }
  const auto [prefix, manifest, up_to_date, resumed_bytes] = encode(options, console.run_options());
  const Json& settings = manifest.options;
  console.info(fmt::format("{} {} ({}, {}){}", prefix, up_to_date ? "is up to date" : "written",
                           settings["format"].string(), settings["dtype"].string(),
                           up_to_date ? "; --force rebuilds it" : ""));
  Json result = summarize(console, manifest.counts, settings, !up_to_date, resumed_bytes);
  result.set("errors", report_errors(console, prefix, manifest.counts));
  result.set("prefix", prefix);
  result.set("format", settings["format"]);
  result.set("dtype", settings["dtype"]);
  result.set("up_to_date", up_to_date);
  result.set("outputs", list_files(console, prefix, manifest));
  if (console.wants_json()) console.print_json(result);
}

OptionGroup output_options(EncodeOptions& options) {
  return {"Output",
          {prefix_option(options.prefix),
           format_option("Default: megatron", options.format),
           dtype_option(options.type),
           file_size_option(options.ids_per_file),
           flag("--offsets", "Also write character spans, as PREFIX.offsets", options.offsets),
           {"--shard", "I/N", "Do part I, from 0, of N; auto or auto/N asks the scheduler",
            [&options](const std::string& text) { options.share = JobShare::parse(text); }},
           flag("--force", "Rebuild even if the output is up to date", options.force)}};
}

}  // namespace

Command encode_command(Console& console) {
  const auto options = std::make_shared<EncodeOptions>();
  return {"encode",
          "Tokenize text into a dataset",
          "  tokmill encode code.jsonl -t openai-community/gpt2 -o data/train --append-eos\n"
          "  tokmill encode books/ --include '*.txt' --doc file -t tokenizer.json -o data/books\n"
          "  cat train.en | tokmill encode - -t spm.model --format fairseq -o data/train",
          {output_options(*options), token_options(options->tokens), input_options(options->input),
           console.checkpoint_options()},
          [options](Console& to) { run(*options, to); }};
}

}  // namespace tokmill::cmd
