#include "lib/tokenizer/match/text.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {

void Rewriter::drop(size_t characters) {
  if (source_.origins == nullptr) return;
  for (; characters > 0 && cursor_ < source_.bytes.size(); --characters) {
    cursor_ += utf8::decode(&source_.bytes[cursor_]).size;
  }
}

void Rewriter::replace(size_t characters, std::string_view replacement) {
  size_t kept = 0;
  for (; characters > 0 && kept < replacement.size(); --characters) {
    kept += utf8::decode(&replacement[kept]).size;
  }
  keep(replacement.substr(0, kept));
  insert(replacement.substr(kept));
  drop(characters);
}

Span Rewriter::origin_before() const {
  if (cursor_ > 0) return source_.origins[cursor_ - 1];
  return {source_.origins[0].begin, source_.origins[0].begin};
}

void Rewriter::track(size_t bytes, Span origin) {
  out_.origins.set_end(std::fill_n(out_.origins.room_for(bytes), bytes, origin));
}

void Rewriter::track_kept(std::string_view text) {
  utf8::for_each(text, [&](char32_t, std::string_view character) {
    track(character.size(), origin_here());
    drop(1);
  });
}

}  // namespace tokmill
