#include "lib/tokenizer/offsets.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {

OuterSpaces OuterSpaces::of(std::string_view token) {
  constexpr char32_t kAlphabetSpace = 0x120;
  const unicode::Set& whitespace = unicode::whitespace();
  OuterSpaces spaces;
  uint32_t characters = 0;
  utf8::for_each(token, [&](char32_t c, std::string_view) {
    const bool is_space = c == kAlphabetSpace || whitespace.contains(c);
    spaces.leading += is_space && spaces.leading == characters;
    spaces.trailing = is_space ? spaces.trailing + 1 : 0;
    ++characters;
  });
  return spaces;
}

}  // namespace tokmill
