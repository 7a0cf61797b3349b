#include "lib/tokenizer/word_spans.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill::word_spans {

void Writer::encode(Misses& words) {
  for (size_t i = 0; i < words.pieces.size(); ++i) {
    const uint64_t matches_before = special_matches();
    write(words.pieces[i], words.starts[i], words.ids);
    words.ends.push_back(words.ids.size());
    // Later ones would go uncounted.
    if (special_matches() != matches_before) words.not_to_keep.push_back(i);
  }
}

void Writer::write(std::string_view word, Start start, Buffer<TokenId>& values) {
  ids_.recycle();
  offsets_.recycle();
  if (!plain_.encode_word(word, start, ids_, offsets_)) return values.push_back(kLags);
  const auto length = uint32_t(utf8::count(word));
  if (ids_.empty()) values.append(std::array{kNoIds, length});
  for (size_t i = 0; i < ids_.size(); ++i) {
    const auto [begin, end] = offsets_[i].span;
    const uint32_t advance = i + 1 == ids_.size() ? length : 0;
    if (length <= UINT8_MAX) {
      values.append(std::array{ids_[i], begin | end << 8 | advance << 16});
    } else {
      values.append(std::array{kWide, ids_[i], begin, end, advance});
    }
  }
}

bool read(std::span<const TokenId>& values, Span characters, Buffer<TokenId>& ids,
          Buffer<Offsets>& offsets) {
  const TokenId* value = values.data();
  TokenId* id = ids.room_for(values.size() / 2);
  Offsets* place = offsets.room_for(values.size() / 2);
  uint32_t word = characters.begin;
  const auto add = [&](TokenId token, uint32_t begin, uint32_t end, uint32_t advance) {
    const Span span{word + begin, word + end};
    *id++ = token;
    *place++ = {span, span};
    word += advance;
  };
  while (word < characters.end) {
    if (value[0] < kIdLimit) [[likely]] {
      add(value[0], value[1] & UINT8_MAX, value[1] >> 8 & UINT8_MAX, value[1] >> 16);
      value += 2;
    } else if (value[0] == kNoIds) {
      word += value[1];
      value += 2;
    } else if (value[0] == kWide) {
      add(value[1], value[2], value[3], value[4]);
      value += 5;
    } else {
      return false;
    }
  }
  ids.set_end(id);
  offsets.set_end(place);
  values = values.subspan(size_t(value - values.data()));
  return true;
}

}  // namespace tokmill::word_spans
