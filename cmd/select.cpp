#include "lib/transform/curate/select.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"

namespace tokmill::cmd {

Command select_command() {
  const auto options = std::make_shared<SelectOptions>();
  TransformOptions& common = options->common;
  std::vector<Option> choices{
      dataset_argument(common.source), prefix_option(common.prefix),
      text("--documents", "LIST", "Only these, such as 0,5,10-19, or a file of them, or -",
           options->documents),
      text("--exclude", "LIST", "All but these", options->excluded)};
  std::ranges::copy(limit_options(options->limits), std::back_inserter(choices));
  choices.push_back(token_count("--tokens", "A random choice of documents with N tokens in all",
                                options->tokens, INT64_MAX, 1000));
  choices.push_back(seed_option(options->seed));
  choices.push_back(force_option(common.force));
  return {
      "select",
      "Keep some of a dataset's documents",
      "  tokmill select data/web -o data/sample --tokens 100M --seed 1\n"
      "  tokmill select data/web -o data/long --min-tokens 8K\n"
      "  tokmill grep data/web 'lorem ipsum' | tokmill select data/web --exclude - -o data/clean",
      {{"Selecting", choices}, memory_options(common.memory)},
      [options](Console& console) {
        const Manifest manifest = select_documents(*options, console.run_options());
        console.print_result(describe_chosen(console, options->common.prefix, manifest));
      }};
}

}  // namespace tokmill::cmd
