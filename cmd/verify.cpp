#include "lib/transform/verify.hpp"

#include "cmd/console.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"

namespace tokmill::cmd {
namespace {

struct VerifyOptions {
  std::string prefix;
  TokenizerChoice tokenizer;
  uint64_t vocabulary_size = 0;
  MemoryBudget memory;
};

void run(const VerifyOptions& options, Console& console) {
  const RunOptions run = console.run_options();
  const StoredDataset dataset(options.prefix);
  uint64_t vocabulary_size =
      options.vocabulary_size > 0 ? options.vocabulary_size : dataset.vocabulary_size();
  if (!options.tokenizer.name.empty())
    vocabulary_size = TokenizerSource(options.tokenizer, run).tokenizer().vocabulary_size();
  const auto [highest_id, checked_sums] = verify(dataset, vocabulary_size, run);

  const IndexLayout& layout = dataset.layout;
  const bool indexed = has_index(layout.format);
  console.info(fmt::format("{} is sound ({}, {}): {}{}", dataset.prefix, name_of(layout.format),
                           name_of(layout.type),
                           indexed ? counted(layout.documents, "document") + ", " : "",
                           counted(dataset.ids(), "token")));
  if (!checked_sums) console.info("it has no manifest, so there are no checksums to compare");
  if (vocabulary_size == 0 && highest_id)
    console.info(
        fmt::format("its highest id is {}; -t or --vocab-size would check that", *highest_id));
  console.print_result(
      Json::Object{{"prefix", dataset.prefix},
                   {"ok", true},
                   {"format", name_of(layout.format)},
                   {"dtype", name_of(layout.type)},
                   {"documents", indexed ? Json(layout.documents) : Json()},
                   {"sequences", indexed ? Json(layout.sequences) : Json()},
                   {"tokens", dataset.ids()},
                   {"highest_id", highest_id ? Json(*highest_id) : Json()},
                   {"vocabulary_size", vocabulary_size > 0 ? Json(vocabulary_size) : Json()},
                   {"checksums", checked_sums}});
}

}  // namespace

Command verify_command() {
  const auto options = std::make_shared<VerifyOptions>();
  return {"verify",
          "Check a dataset's structure, ids and checksums",
          "  tokmill verify data/train\n"
          "  tokmill verify other_text_document --vocab-size 50257",
          {{"Checking",
            {dataset_argument(options->prefix),
             number("--vocab-size", "Ids must be below this (default: the manifest's)",
                    options->vocabulary_size, 1, INT64_MAX)}},
           tokenizer_options(options->tokenizer, "Its ids, or a dictionary's, are the valid ones"),
           unused_memory_options(options->memory)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
