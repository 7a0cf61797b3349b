#include "lib/learn/train.hpp"

#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"

namespace tokmill::cmd {
namespace {

void run(const TrainOptions& options, Console& console) {
  const std::string& output = options.common.output;
  const auto [corpus, pieces, size, merges] =
      train(options, console.run_options(), console.printer_for(output));
  if (size < options.vocabulary_size) {
    console.warn(
        fmt::format("the corpus has nothing more to merge, so the vocabulary has {}, not {}",
                    counted(size, "token"), grouped(options.vocabulary_size)));
  }
  finish_learning(
      console, output, corpus,
      fmt::format("{}, learned from {}", counted(size, "token"), counted(pieces, "distinct piece")),
      Json::Object{{"vocabulary_size", size}, {"merges", merges}, {"pieces", pieces}});
}

OptionGroup training_options(TrainOptions& options) {
  return {
      "Training",
      {required(text("-o,--output", "FILE", "The tokenizer.json to write", options.common.output)),
       required(number("--vocab-size", "Bytes and special tokens included", options.vocabulary_size,
                       1, kIdLimit - 1)),
       list("--special", "TOKEN", "A special token, with one of the first ids; repeatable",
            options.special_tokens),
       text("--like", "TOKENIZER", "Use its normalizer and pattern (default: GPT-2's)",
            options.like),
       text("--pattern", "REGEX", "Split text by this pattern", options.pattern),
       number("--min-count", "Leave out rarer pieces, to save memory", options.min_count, 0,
              INT64_MAX),
       force_option(options.common.force)}};
}

}  // namespace

Command train_command() {
  const auto options = std::make_shared<TrainOptions>();
  return {"train",
          "Learn a byte-level BPE tokenizer",
          "  tokmill train corpus/ --vocab-size 32000 -o tokenizer.json --special '<|endoftext|>'\n"
          "  tokmill train corpus/ --vocab-size 65536 -o tokenizer.json --like Qwen/Qwen3-8B "
          "--memory 8G",
          {training_options(*options), memory_options(options->common.memory),
           input_options(options->common.input)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
