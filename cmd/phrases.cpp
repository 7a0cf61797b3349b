#include "lib/learn/phrases.hpp"

#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"
#include "formats/base/python_text.hpp"

namespace tokmill::cmd {
namespace {

void run(const PhrasesOptions& options, Console& console) {
  const std::string& output = options.common.output;
  const bool prints_corpus = options.apply == "-" || options.joined == "-";
  const PhrasesResult result = write_phrases(options, console.run_options(),
                                             console.printer_for(prints_corpus ? "-" : output));
  std::string line = counted(result.phrases, "phrase");
  if (!result.list.empty()) line = fmt::format("the corpus, with the {} of {},", line, result.list);
  if (!result.joined_path.empty())
    console.info(
        fmt::format("{} joined in {}", counted(result.joined, "phrase"), result.joined_path));
  finish_learning(console, output, result.corpus, line,
                  Json::Object{{"phrases", result.phrases}, {"joined", result.joined}});
}

Option connector_option(PhrasesOptions& options) {
  return {
      .names = "--connector-words",
      .value_name = "WORDS",
      .help = "Words that may stand inside a phrase: of,the; a file of them; or english",
      .set =
          [&options](const std::string& value) {
            const auto status = status_of(value);
            std::string words = replace_all(value, ",", " ");
            if (ascii_lower(value) == "english") {
              words = "a an and at by for from in of on or the to with without";  // As in gensim.
            } else if (status && !status->is_folder) {
              words = replace_all(view(read_file(value)), utf8::kByteOrderMark, "");
              options.connector_files.push_back(value);
            } else if (value.find('/') != value.npos || value.ends_with(".txt")) {
              throw UsageError("there is no file {}", quote(value));
            }
            if (utf8::find_invalid(words) != words.npos)
              throw UsageError("the words are not valid UTF-8");
            python::for_each_word(
                words, [&](std::string_view word) { options.settings.connectors.emplace(word); });
          },
      .repeats = true};
}

OptionGroup phrase_options(PhrasesOptions& options) {
  using Scoring = PhraseSettings::Scoring;
  PhraseSettings& settings = options.settings;
  return {"Phrases",
          {required(text("-o,--output", "FILE", "For the phrases and their scores, or - for stdout",
                         options.common.output)),
           number("--min-count", "Leave out rarer pairs (default: 5)", settings.min_count, 1,
                  INT64_MAX),
           {"--threshold", "SCORE", "Keep pairs that score higher (default: 10)",
            [&settings](const std::string& value) { settings.threshold = parse_real(value, -1); }},
           choice("--scoring", "As in gensim; npmi scores from -1 to 1", settings.scoring,
                  {{"default", Scoring::kDefault}, {"npmi", Scoring::kNpmi}}),
           connector_option(options),
           text("--joined", "FILE", "Also write the corpus there, with its phrases joined",
                options.joined),
           text("--using", "FILE", "Join the phrases of this list, and write the corpus to -o",
                options.list),
           text("--apply", "FILE", "--using if FILE lists phrases and scores, else --joined",
                options.apply),
           force_option(options.common.force)}};
}

}  // namespace

Command phrases_command() {
  const auto options = std::make_shared<PhrasesOptions>();
  return {"phrases",
          "Find bigram phrases, as gensim's Phrases does",
          "  tokmill phrases corpus.txt -o phrases.txt --connector-words english\n"
          "  tokmill phrases corpus.txt -o phrases.txt --scoring npmi --threshold 0.5 --joined "
          "joined.txt\n"
          "  tokmill phrases test.txt --using phrases.txt -o test.joined.txt",
          {phrase_options(*options), memory_options(options->common.memory),
           input_options(options->common.input)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
