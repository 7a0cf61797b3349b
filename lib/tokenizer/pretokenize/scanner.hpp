#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace tokmill {

/// The patterns of formats/tokenizer/patterns.hpp, which have scanners of their own.
enum class KnownPattern { kGpt2, kLlama3, kQwen2, kCl100k, kO200k, kTekken, kDeepSeek3 };
constexpr size_t kKnownPatterns = 7;

/// How the patterns of one family differ.
struct PatternTraits {
  enum Family { kByClass, kWithPrefix, kByCase, kDeepSeek } family;
  unsigned digit_group = 3;
  bool contractions = true;
  bool whole_last_whitespace = false;  ///< Whitespace that ends the text is one piece.
};

constexpr PatternTraits traits_of(KnownPattern pattern) {
  constexpr PatternTraits kTraits[kKnownPatterns] = {
      {PatternTraits::kByClass},
      {PatternTraits::kWithPrefix},
      {.family = PatternTraits::kWithPrefix, .digit_group = 1},
      {.family = PatternTraits::kWithPrefix, .whole_last_whitespace = true},
      {PatternTraits::kByCase},
      {.family = PatternTraits::kByCase, .digit_group = 1, .contractions = false},
      {PatternTraits::kDeepSeek},
  };
  return kTraits[size_t(pattern)];
}

/// A scan stops once it has found this many pieces, and may write up to kScanRoom entries.
constexpr size_t kScanPieces = 192;
constexpr size_t kScanRoom = kScanPieces + 80;

/// Writes where the next pieces of `text` end, and returns how many, at least one. A piece must
/// start at `from`. The text is valid UTF-8, shorter than 4 GiB, and followed by kPadding bytes.
using Scan = size_t (*)(const char* text, uint32_t size, uint32_t from, uint32_t* ends);

/// Calls `visit(from, ends)` for each batch of the pieces in `text` from `from` to `size`. Without
/// a scanner, all that is one piece.
template <typename Visit>
void scan_in_batches(Scan scan, const char* text, uint32_t from, uint32_t size, Visit&& visit) {
  uint32_t ends[kScanRoom];
  ends[0] = size;
  while (from < size) {
    const size_t count = scan != nullptr ? scan(text, size, from, ends) : 1;
    visit(from, std::span<const uint32_t>(ends, count));
    from = ends[count - 1];
  }
}

/// Where the piece that starts at `from` ends: the plain rule that every kernel must equal.
uint32_t scan_one(KnownPattern pattern, const char* text, uint32_t size, uint32_t from);

/// Whether every text splits between these two characters under all the known patterns, with both
/// sides splitting alike apart and together.
bool always_splits(char32_t left, char32_t right);

struct Kernel {
  std::string_view name;
  Scan (*scanner)(KnownPattern);
};

/// The kernels that this CPU can run: the scalar one first, and the preferred one last.
std::vector<Kernel> available_kernels();

/// The preferred kernel, or the one that TOKMILL_KERNEL names. Throws a UsageError if it cannot
/// run.
Kernel chosen_kernel();

}  // namespace tokmill
