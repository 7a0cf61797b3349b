#include "lib/tokenizer/start_filter.hpp"

#include <algorithm>
#include <bit>

#include "formats/base/bytes.hpp"

namespace tokmill {

StartFilter::StartFilter(std::span<const Trie::Entry> strings) {
  const auto starts_alike = [&](const Trie::Entry& s) { return s.key[0] == strings[0].key[0]; };
  if (std::all_of(strings.begin(), strings.end(), starts_alike)) {
    only_first_byte_ = strings.empty() ? 0 : uint8_t(strings[0].key[0]);
    return;
  }
  size_t shortest = SIZE_MAX;
  for (const Trie::Entry& string : strings) shortest = std::min(shortest, string.key.size());
  // Longer grams are rarer in text, and a longer stride takes fewer: spare length goes to both.
  const size_t gram = std::min({shortest, 2 + (shortest + 1) / 2, size_t{8}});
  stride_ = std::min<size_t>(shortest - gram + 1, 8);
  gram_mask_ = ~uint64_t{0} >> (64 - 8 * gram);
  offsets_.resize(
      std::clamp<size_t>(std::bit_ceil(strings.size() * stride_ * 64), 1 << 14, 1 << 22));
  shift_ = 64 - std::countr_zero(offsets_.size());
  for (const Trie::Entry& string : strings) {
    for (size_t offset = 0; offset < stride_; ++offset) {
      char bytes[8] = {};
      string.key.copy(bytes, gram, offset);
      offsets_[slot_of(bytes)] |= uint8_t(1U << offset);
    }
  }
}

size_t StartFilter::slot_of(const char* gram) const {
  return (load<uint64_t>(gram) & gram_mask_) * 0x9E3779B97F4A7C15 >> shift_;
}

size_t StartFilter::next(std::string_view text, size_t from) const {
  if (only_first_byte_ >= 0) return std::min(text.find(char(only_first_byte_), from), text.size());
  for (size_t at = from + stride_ - 1; at < text.size(); at += stride_) {
    const unsigned offsets = offsets_[slot_of(text.data() + at)];
    if (offsets != 0) [[unlikely]]
      return at + 1 - size_t(std::bit_width(offsets));
  }
  return text.size();
}

}  // namespace tokmill
