#include "lib/transform/curate/mix.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/history.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "lib/os/limits.hpp"

namespace tokmill::cmd {
namespace {

void run(const MixOptions& options, Console& console) {
  allow_more_open_files();
  const Manifest manifest = mix(options, console.run_options());
  Json result = describe_written(console, options.prefix, manifest);
  for (const std::string& line : describe_shares(manifest.steps.back())) console.info(line);
  result.set("shares", manifest.steps.back()["shares"]);
  console.print_result(result);
}

Option shares_argument(std::vector<MixOptions::Share>& shares) {
  const auto add = [&shares](const std::string& text) {
    const size_t equals = text.rfind('=');
    if (equals == text.npos || equals == 0)
      throw UsageError("{} is not a dataset and its share, such as data/web=60", quote(text));
    std::string_view weight = std::string_view(text).substr(equals + 1);
    if (weight.ends_with('%')) weight.remove_suffix(1);
    shares.push_back({text.substr(0, equals), parse_real(weight, 0)});
    if (shares.back().weight == 0)
      throw UsageError("the share in {} is 0; leave it out", quote(text));
  };
  return required(many(
      {"SHARE", "PREFIX=WEIGHT", "PREFIX=WEIGHT for each dataset; weights count tokens", add}));
}

Option epochs_option(double& epochs) {
  return {"--max-epochs", "X", "How often a dataset may be used (default: 1)",
          [&epochs](const std::string& text) {
            epochs = parse_real(text, 0);
            if (epochs == 0 || epochs > MixOptions::kMostEpochs)
              throw UsageError("it must be more than 0, and at most {}", MixOptions::kMostEpochs);
          }};
}

}  // namespace

Command mix_command() {
  const auto options = std::make_shared<MixOptions>();
  return {"mix",
          "Interleave datasets, each with its share of the tokens",
          "  tokmill mix data/web=60 data/code=30 data/ja=10 --tokens 20B -o data/mix\n"
          "  tokmill mix data/web=9 data/books=1 --max-epochs 3 --seed 1 -o data/mix",
          {{"Mixing",
            {shares_argument(options->shares), prefix_option(options->prefix),
             token_count("--tokens", "In all (default: as many as the shares allow)",
                         options->tokens, INT64_MAX, 1000),
             epochs_option(options->max_epochs), seed_option(options->seed),
             flag("--force", "Do not check that the tokenizers are the same", options->force)}},
           memory_options(options->memory)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
