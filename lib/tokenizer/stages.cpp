#include "lib/tokenizer/stages.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {

Text Stages::with_origins(std::string_view text) {
  origins_.resize(text.size());
  uint32_t characters = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    characters += !utf8::is_continuation(text[i]);
    origins_[i] = {characters - 1, characters};
  }
  return {text, origins_.data()};
}

bool Stages::take_lag() {
  bool has_lagged = false;
  for (TextBuffer& buffer : normalizer_scratch_.buffers)
    has_lagged |= std::exchange(buffer.has_lagged, false);
  return has_lagged;
}

void refuse_special_token(std::string_view token) {
  throw Error(
      "the text spells the special token {}; pass --special-tokens text to keep it as text, "
      "or match to encode it as that token",
      quote(token));
}

void Stages::count_special(const spec::AddedToken& token) {
  if (special_ == SpecialTokens::kError) refuse_special_token(token.content);
  ++special_matches_;
}

}  // namespace tokmill
