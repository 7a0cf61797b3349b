#include "cmd/console.hpp"
#include "cmd/shared_options.hpp"
#include "formats/base/strings.hpp"
#include "lib/compat/fairseq_dictionary.hpp"
#include "lib/dataset/reader.hpp"

namespace tokmill::cmd {
namespace {

struct DecodeOptions {
  std::string prefix;
  std::string tokenizer;
  std::string pattern;
  std::string dictionary;
  std::string task = "translation";
  std::optional<int64_t> first;
  std::optional<int64_t> last;
  bool ids = false;
  bool jsonl = false;
};

Option range_option(DecodeOptions& options) {
  return {"--range", "A:B", "Sequences A to B-1, from 0, as in a Python slice",
          [&options](std::string_view value) {
            const auto bound = [&](std::string_view text) {
              const auto number = parse_integer<int64_t>(text);
              if (!number && !text.empty())
                throw UsageError("{} is not a range, such as 0:10", quote(value));
              return number;
            };
            const size_t colon = value.find(':');
            options.first = bound(value.substr(0, colon));
            if (colon != value.npos) {
              options.last = bound(value.substr(colon + 1));
            } else if (options.first && options.first != -1 && options.first != INT64_MAX) {
              options.last = *options.first + 1;
            }
            if (options.first > options.last && options.last >= 0)
              throw UsageError("{} runs backwards", quote(value));
          }};
}

uint64_t resolve(int64_t bound, uint64_t count) {
  return uint64_t(
      std::clamp<int64_t>(bound < 0 ? bound + int64_t(count) : bound, 0, int64_t(count)));
}

TokenizerSource find_tokenizer(const DecodeOptions& options, const std::string& prefix,
                               Console& console) {
  if (!options.tokenizer.empty()) {
    TokenizerSource source(options.tokenizer, options.pattern);
    console.detail("decoding with " + source.name());
    return source;
  }
  const std::optional<Manifest> manifest = read_manifest(prefix);
  if (!manifest || !manifest->tokenizer["name"].is_string()) {
    throw UsageError(
        "{} has no manifest that names its tokenizer; pass -t TOKENIZER, --dict FILE or --ids",
        prefix);
  }
  const Json& used = manifest->tokenizer;
  return with_place("cannot use the manifest's tokenizer, so pass one with -t", [&] {
    TokenizerSource source(used["name"].string(), used["pattern"].string_or(""));
    if (used["fingerprint"] != Json(source.fingerprint())) {
      throw Error("{} has changed since the dataset was made", source.name());
    }
    return source;
  });
}

std::string to_text(std::span<const int64_t> ids, const Tokenizer& tokenizer, uint64_t sequence) {
  for (const int64_t id : ids) {
    if (id >= 0 && id < tokenizer.vocabulary_size()) continue;
    throw Error(
        "sequence {} has the id {}, but the tokenizer's ids end at {}; is it the right one?",
        sequence, id, tokenizer.vocabulary_size() - 1);
  }
  std::string text;
  tokenizer.decode(std::vector<TokenId>(ids.begin(), ids.end()), text);
  return text;
}

/// Whether a dictionary's symbols are a tokenizer's ids, as opposed to its pieces.
bool holds_ids(const Dictionary& dictionary) {
  return std::all_of(
      dictionary.entries.begin(), dictionary.entries.end(), [](const Dictionary::Entry& entry) {
        const std::string& word = entry.word;
        return parse_integer<TokenId>(word) || word.starts_with(Dictionary::kPadding) ||
               (word.starts_with('<') && word.ends_with('>'));
      });
}

/// fairseq's words, without the end symbol. With a tokenizer they are its ids or pieces, and become
/// text.
std::string to_words(std::span<const int64_t> ids, const Dictionary& dictionary,
                     const Tokenizer* tokenizer, bool words_are_ids, uint64_t sequence) {
  if (!ids.empty() && ids.back() == Dictionary::kEos) ids = ids.first(ids.size() - 1);
  std::vector<std::string_view> words;
  for (const int64_t id : ids) {
    if (id < 0 || size_t(id) >= dictionary.entries.size()) {
      throw Error(
          "sequence {} has the id {}, but the dictionary has {} symbols; is it the right one?",
          sequence, id, dictionary.entries.size());
    }
    words.push_back(dictionary.entries[size_t(id)].word);
  }
  if (tokenizer == nullptr) return join(words, " ");
  std::vector<int64_t> tokens;
  for (const std::string_view word : words) {
    const TokenId id = words_are_ids ? parse_integer<TokenId>(word).value_or(tokenizer->find(word))
                                     : tokenizer->find(word);
    const TokenId known = id != kNoToken ? id : tokenizer->spelled_unknown();
    if (known == kNoToken)
      throw Error("sequence {} has {}, which is no token of the tokenizer; leave out -t", sequence,
                  quote(word));
    tokens.push_back(known);
  }
  return to_text(tokens, *tokenizer, sequence);
}

void run(const DecodeOptions& options, Console& console) {
  if (options.jsonl && console.wants_json()) throw UsageError("choose one of --json and --jsonl");
  DatasetReader dataset(options.prefix);
  const uint64_t count = dataset.layout().sequences;
  if (options.first && *options.first > 0 && uint64_t(*options.first) >= count) {
    throw UsageError("--range starts at {}, but the dataset has {} sequences", *options.first,
                     count);
  }
  std::optional<TokenizerSource> source;
  std::optional<Dictionary> dictionary;
  if (!options.dictionary.empty())
    dictionary = load_dictionary(options.dictionary, find_task(options.task));
  if (!options.ids && (!dictionary || !options.tokenizer.empty()))
    source = find_tokenizer(options, dataset.prefix(), console);
  const bool words_are_ids = dictionary && holds_ids(*dictionary);
  const auto text_of = [&](std::span<const int64_t> ids, uint64_t sequence) {
    if (!dictionary) return to_text(ids, source->tokenizer(), sequence);
    return to_words(ids, *dictionary, source ? &source->tokenizer() : nullptr, words_are_ids,
                    sequence);
  };

  const bool as_json = options.jsonl || console.wants_json();
  const uint64_t first = resolve(options.first.value_or(0), count);
  uint64_t number = first;
  std::vector<int64_t> ids;
  std::string line;
  if (console.wants_json()) console.print(R"({"sequences": [)");
  dataset.for_each_sequence(
      first, resolve(options.last.value_or(INT64_MAX), count), [&](auto sequence) {
        dataset.read_ids(sequence, ids);
        line = console.wants_json() && number > first ? ", " : "";
        if (options.ids) {
          line += as_json ? R"({"ids": [)" : "";
          for (size_t i = 0; i < ids.size(); ++i)
            line.append(i == 0 ? "" : as_json ? ", " : " ") += std::to_string(ids[i]);
          line += as_json ? "]}" : "";
        } else if (as_json) {
          append_json_string(line += R"({"text": )", text_of(ids, number));
          line += '}';
        } else {
          line = text_of(ids, number);
        }
        console.print(console.wants_json() ? line : line += '\n');
        ++number;
      });
  if (console.wants_json()) console.print("]}\n");
}

}  // namespace

Command decode_command() {
  const auto options = std::make_shared<DecodeOptions>();
  Option tokenizer = tokenizer_option(options->tokenizer);
  tokenizer.help = "The tokenizer (default: the manifest's)";
  return {
      "decode",
      "Print a dataset's sequences as text or ids",
      "  tokmill decode data/train --range 0:3\n"
      "  tokmill decode data/train --range=-1: --ids\n"
      "  tokmill decode other_text_document -t tokenizer.json --jsonl > texts.jsonl",
      {{"Decoding",
        {dataset_argument(options->prefix), tokenizer, pattern_option(options->pattern),
         text("--dict", "FILE", "A fairseq dictionary, to print its words", options->dictionary),
         task_option(options->task), range_option(*options),
         flag("--ids", "Print ids, not text", options->ids),
         flag("--jsonl", "Print a JSON object a sequence", options->jsonl)}}},
      [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
