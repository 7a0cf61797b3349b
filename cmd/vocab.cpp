#include "lib/learn/vocab.hpp"

#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"

namespace tokmill::cmd {
namespace {

void run(const VocabOptions& options, Console& console) {
  const std::string& output = options.common.output;
  const auto [corpus, words, entries] =
      write_vocab(options, console.run_options(), console.printer_for(output));
  const char* noun = options.tokenizer.name.empty() ? "word" : "token";
  finish_learning(console, output, corpus,
                  fmt::format("{}, {} distinct,", counted(words, noun), grouped(entries)),
                  Json::Object{{"words", words}, {"entries", entries}});
}

OptionGroup word_options(VocabOptions& options) {
  std::vector<WordRules::Rule>& rules = options.rules;
  const Option drop{.names = "--drop",
                    .value_name = "REGEX",
                    .help = "Leave out words that match as a whole; repeatable",
                    .set = [&rules](const std::string& pattern) { rules.push_back({pattern}); },
                    .repeats = true};
  const Option replace{.names = "--replace",
                       .value_name = "REGEX WORD",
                       .help = "Count words that match as WORD; repeatable",
                       .set =
                           [&rules, is_pattern = false](const std::string& value) mutable {
                             is_pattern = !is_pattern;
                             if (is_pattern) return rules.push_back({value});
                             rules.back().replacement = value;
                           },
                       .repeats = true,
                       .values = 2};
  return {
      "Words",
      {required(text("-o,--output", "FILE", "For the words and their counts, or - for stdout",
                     options.common.output)),
       number("--min-count", "Leave out rarer words", options.min_count, 0, INT64_MAX),
       number("--max-size", "Keep only this many words", options.max_size, 1, INT64_MAX),
       flag("--lowercase", "Lowercase words, before any rule", options.lowercase), drop, replace,
       flag("--from-counts", "The inputs are earlier outputs; sum them", options.from_counts),
       force_option(options.common.force)}};
}

}  // namespace

Command vocab_command() {
  const auto options = std::make_shared<VocabOptions>();
  return {"vocab",
          "Count words exactly, into a fairseq dictionary",
          "  tokmill vocab corpus/ -o dict.txt --min-count 5 --memory 4G\n"
          "  tokmill vocab train.txt -o dict.txt --lowercase --drop 'https?://.*' --replace "
          "'[0-9]+' NUM\n"
          "  tokmill vocab --from-counts part-*.txt -o dict.txt",
          {word_options(*options),
           tokenizer_options(options->tokenizer, "Count this tokenizer's tokens, not words"),
           memory_options(options->common.memory), input_options(options->common.input)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
