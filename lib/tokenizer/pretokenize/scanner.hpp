#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/base/names.hpp"
#include "lib/tokenizer/pretokenize/piece_keys.hpp"

namespace tokmill {

/// The patterns of formats/tokenizer/patterns.hpp, which have scanners of their own.
enum class KnownPattern { kGpt2, kLlama3, kQwen2, kCl100k, kO200k, kTekken, kDeepSeek3 };

/// How the patterns of one family differ.
struct PatternTraits {
  enum Family { kByClass, kWithPrefix, kByCase, kDeepSeek } family;
  unsigned digit_group = 3;
  bool contractions = true;
  bool whole_last_whitespace = false;  ///< Whitespace that ends the text is one piece.
};

struct KnownPatternRow {
  KnownPattern value;
  PatternTraits traits;
};

constexpr KnownPatternRow kKnownPatterns[] = {
    {KnownPattern::kGpt2, {PatternTraits::kByClass}},
    {KnownPattern::kLlama3, {PatternTraits::kWithPrefix}},
    {KnownPattern::kQwen2, {.family = PatternTraits::kWithPrefix, .digit_group = 1}},
    {KnownPattern::kCl100k, {.family = PatternTraits::kWithPrefix, .whole_last_whitespace = true}},
    {KnownPattern::kO200k, {PatternTraits::kByCase}},
    {KnownPattern::kTekken,
     {.family = PatternTraits::kByCase, .digit_group = 1, .contractions = false}},
    {KnownPattern::kDeepSeek3, {PatternTraits::kDeepSeek}},
};

constexpr PatternTraits traits_of(KnownPattern pattern) {
  return row_of(kKnownPatterns, pattern).traits;
}

/// A scan stops once it has found this many pieces, and may write up to kScanRoom entries.
constexpr size_t kScanPieces = 192;
constexpr size_t kScanRoom = kScanPieces + 80;

/// Writes where the next pieces of `text` end, and returns how many, at least one. A piece must
/// start at `from`. The text is valid UTF-8, shorter than 4 GiB, and followed by kPadding bytes.
using Scan = size_t (*)(const char* text, uint32_t size, uint32_t from, uint32_t* ends);

/// Calls `visit(from, ends)` for each batch of the pieces in `text` from `from` to `size`.
template <typename Scanner, typename Visit>
void scan_in_batches(Scanner scan, const char* text, uint32_t from, uint32_t size, Visit&& visit) {
  uint32_t ends[kScanRoom];
  while (from < size) {
    const size_t count = scan(text, size, from, ends);
    assert(count > 0 && count <= kScanRoom && ends[0] > from && ends[count - 1] <= size);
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
  MakeKeys make_keys;
  /// All regexes are left to RE2 and Oniguruma: the plain version, which kernels and tables equal.
  bool is_plain = false;
};

/// The kernels that this CPU can run: the scalar one first, and the preferred one last.
std::vector<Kernel> available_kernels();

/// The one named `regex`, which is_plain.
Kernel plain_kernel();

/// The preferred kernel, or the one that TOKMILL_KERNEL names. Throws a UsageError if it cannot
/// run.
Kernel chosen_kernel();

}  // namespace tokmill
