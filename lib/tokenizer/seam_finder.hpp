#pragma once

#include <optional>
#include <vector>

#include "lib/os/table.hpp"
#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

/// Finds places where a text may be cut, and remembers the tokenizer's verdicts on pairs of
/// characters. For one thread.
class SeamFinder {
 public:
  explicit SeamFinder(const Tokenizer& tokenizer) : tokenizer_(tokenizer) {}

  /// Of valid text without added tokens, before the character at `at`, its second or a later one.
  /// It reads the byte at `at + 1`, which may be padding.
  Cut cut_at(std::string_view text, size_t at) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(&text[at]);
    const Cut cut = by_bytes_[(bytes[-1] | (bytes[1] & 0x80U)) * 256U + bytes[0]];
    return cut != kUndecided ? cut : decide(text, at);
  }

  /// An early place in [from, to) where `text` may safely be cut. The text may be any bytes, and
  /// must reach context() bytes beyond that range each way, or to its real end.
  std::optional<size_t> find(std::string_view text, size_t from, size_t to);
  size_t context() const;

 private:
  static constexpr Cut kUndecided{};

  struct Memo {
    Seam seam{};
    Cut cut = kUndecided;
  };

  Cut decide(std::string_view text, size_t at);

  const Tokenizer& tokenizer_;
  // They take memory only as they are filled.
  Table<Cut> by_bytes_{size_t{256} * 256};  // Filled amid ASCII.
  Table<Memo> memos_{size_t{1} << 14};
};

}  // namespace tokmill
