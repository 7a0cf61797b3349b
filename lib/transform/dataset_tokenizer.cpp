#include "lib/transform/dataset_tokenizer.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {
namespace {

/// Whether a dictionary's symbols are a tokenizer's ids, as opposed to its pieces.
bool holds_ids(const Dictionary& dictionary) {
  return std::all_of(
      dictionary.entries.begin(), dictionary.entries.end(), [](const Dictionary::Entry& entry) {
        const std::string& word = entry.word;
        return parse_integer<TokenId>(word) || word.starts_with(Dictionary::kPadding) ||
               (word.starts_with('<') && word.ends_with('>'));
      });
}

}  // namespace

TokenizerSource find_tokenizer(const TokenizerChoice& choice, const std::string& prefix,
                               const RunOptions& run, std::string_view other_ways) {
  if (!choice.name.empty()) {
    TokenizerSource source(choice, run);
    run.detail("decoding with " + source.name());
    return source;
  }
  const std::optional<Manifest> manifest = read_manifest(prefix);
  if (!manifest || !manifest->tokenizer["name"].is_string()) {
    throw UsageError("{} has no manifest that names its tokenizer; pass -t TOKENIZER{}{}", prefix,
                     other_ways.empty() ? "" : ", ", other_ways);
  }
  return with_place("cannot use the manifest's tokenizer, so pass one with -t", [&] {
    return TokenizerSource::described_by(manifest->tokenizer, manifest->rules_revision);
  });
}

bool may_need_dictionary(const DatasetReader& dataset, const TokenizerSource& tokenizer) {
  if (tokenizer.is_dictionary() || !is_fairseqs(dataset.layout().format)) return false;
  const std::optional<Manifest> manifest = read_manifest(dataset.prefix());
  return !manifest || manifest->tokenizer.is_null();
}

std::vector<TokenId> tokens_for(const Dictionary& dictionary, const Tokenizer& tokenizer) {
  const bool words_are_ids = holds_ids(dictionary);
  std::vector<TokenId> tokens;
  for (const Dictionary::Entry& entry : dictionary.entries) {
    const auto number = words_are_ids ? parse_integer<TokenId>(entry.word) : std::nullopt;
    const TokenId id = number ? *number : tokenizer.find(entry.word);
    tokens.push_back(id != kNoToken ? id : tokenizer.spelled_unknown());
  }
  return tokens;
}

}  // namespace tokmill
