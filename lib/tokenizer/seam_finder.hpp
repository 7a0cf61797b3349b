#pragma once

#include <array>
#include <optional>
#include <vector>

#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

/// Finds places where a text may be cut, and remembers the tokenizer's verdicts on pairs of
/// characters. For one thread.
class SeamFinder {
 public:
  explicit SeamFinder(const Tokenizer& tokenizer) : tokenizer_(tokenizer) {}

  /// Whether valid text without added tokens may be cut before the character at `at`, its second
  /// or a later one.
  bool allows(std::string_view text, size_t at) {
    const Verdict verdict = by_bytes_[uint8_t(text[at - 1]) * 256U + uint8_t(text[at])];
    return verdict != kUnknown ? verdict == kYes : decide(text, at);
  }

  /// An early place in [from, to) where `text` may be cut. The text may be any bytes, and must
  /// reach context() bytes beyond that range each way, or to its real end.
  std::optional<size_t> find(std::string_view text, size_t from, size_t to);
  size_t context() const;

 private:
  enum Verdict : uint8_t { kUnknown, kNo, kYes };
  struct Memo {
    Seam seam{};
    Verdict verdict = kUnknown;
  };

  bool decide(std::string_view text, size_t at);

  const Tokenizer& tokenizer_;
  std::vector<Verdict> by_bytes_ = std::vector<Verdict>(size_t{256} * 256);  // Filled for ASCII.
  std::vector<Memo> memos_ = std::vector<Memo>(size_t{1} << 14);
};

}  // namespace tokmill
