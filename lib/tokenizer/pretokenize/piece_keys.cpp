#include "lib/tokenizer/pretokenize/piece_keys.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "formats/base/bytes.hpp"

namespace tokmill {
namespace {

constexpr size_t kTooLong = PieceKey::kLongestPiece + 1;

/// By a piece's size, the bytes of it that its key keeps.
constexpr auto kKeptBytes = [] {
  std::array<PieceKey, kTooLong + 1> masks{};
  for (size_t size = 0; size < kTooLong; ++size) {
    std::array<uint8_t, sizeof(PieceKey)> bytes{};
    std::fill_n(bytes.begin(), size, 0xFF);
    masks[size] = std::bit_cast<PieceKey>(bytes);
  }
  return masks;
}();

}  // namespace

void make_keys_singly(const char* text, const uint32_t* bounds, size_t count, KeyedLines table,
                      KeyedPieces& out, size_t at) {
  for (size_t i = 0; i < count; ++i, ++at) {
    const char* piece = text + bounds[i];
    const uint64_t size = bounds[i + 1] - bounds[i];
    const uint64_t capped = std::min<uint64_t>(size, kTooLong);
    const uint64_t first = load<uint64_t>(piece) & kKeptBytes[capped].first;
    const uint64_t rest = load<uint64_t>(piece + 8) & kKeptBytes[capped].second;
    const uint64_t second = rest | capped << PieceKey::kSizeShift;
    char* line = table.lines + table.offset_of(first, second);
    __builtin_prefetch(line);
    out.firsts[at] = first;
    out.seconds[at] = second;
    out.lines[at] = line;
    out.texts[at] = piece;
    out.sizes[at] = size;
  }
}

}  // namespace tokmill
