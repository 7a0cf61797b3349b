#include "lib/tokenizer/token_lengths.hpp"

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/tokenizer/offsets.hpp"
#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

std::vector<TokenLength> measure_tokens(const Tokenizer& tokenizer) {
  const Vocabulary& vocabulary = tokenizer.model_vocabulary();
  assert(vocabulary.longest_token() <= TokenLength::kLongest);
  std::vector<TokenLength> lengths(vocabulary.id_end());
  for (TokenId id = 0; id < lengths.size(); ++id) {
    TokenLength& length = lengths[id];
    // A token that is not all of the alphabet never arises, so it does no harm to get it wrong.
    utf8::for_each(vocabulary.token(id), [&](char32_t c, std::string_view) {
      ++length.bytes;
      if (!utf8::is_continuation(char(alphabet_byte(c).value_or(0)))) ++length.characters;
    });
    if (!tokenizer.sequence_template().trim_offsets) continue;
    const OuterSpaces spaces = OuterSpaces::of(tokenizer.token(id));
    length.leading_spaces = uint16_t(spaces.leading);
    length.trailing_spaces = uint16_t(spaces.trailing);
  }
  return lengths;
}

std::vector<uint16_t> measure_adjoining(const Tokenizer& tokenizer) {
  const PreTokenizer& steps = tokenizer.pre_tokenizer();
  const bool only_splits = steps.engines().size() == steps.step_count();
  if (!only_splits || tokenizer.sequence_template().trim_offsets) return {};
  for (const auto stages : {tokenizer.added_before(), tokenizer.added_after()}) {
    if (std::ranges::any_of(stages, &AddedTokens::may_overlap)) return {};
  }
  const Vocabulary& vocabulary = tokenizer.model_vocabulary();
  std::vector<uint16_t> sizes(tokenizer.vocabulary_size());
  for (TokenId id = 0; id < sizes.size(); ++id) {
    // The model spells each byte as a character.
    const std::string_view added = tokenizer.added_token(id);
    sizes[id] = uint16_t(added.empty() ? utf8::count(vocabulary.token(id)) : added.size());
  }
  return sizes;
}

}  // namespace tokmill
