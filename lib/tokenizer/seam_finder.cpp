#include "lib/tokenizer/seam_finder.hpp"

#include <cassert>

#include "formats/base/utf8.hpp"

namespace tokmill {

Cut SeamFinder::decide(std::string_view text, size_t at) {
  assert(at > 0 && at < text.size());
  // Left unknown after a longer character, which halves the verdicts to remember.
  const bool ascii_follows = uint8_t(text[at] | text.data()[at + 1]) < 0x80;
  const Seam seam{utf8::last(text.substr(0, at)), utf8::first(text.substr(at)), ascii_follows};
  Memo& memo =
      memos_[((seam.left * 0x9E3779B1U + 2 * seam.right + ascii_follows) * 0x85EBCA6BU >> 16) %
             memos_.size()];
  if (memo.cut == kUndecided || memo.seam != seam) {
    memo = {seam, tokenizer_.cut_at(seam)};
  }
  if (seam.left < 0x80 && ascii_follows) by_bytes_[seam.left * 256 + seam.right] = memo.cut;
  return memo.cut;
}

std::optional<size_t> SeamFinder::find(std::string_view text, size_t from, size_t to) {
  const auto is_whole_char = [&](size_t begin, size_t end) {
    const auto [code, size] = utf8::decode_checked(text.substr(begin));
    return code != utf8::kInvalid && (end == 0 || begin + size == end);
  };
  const auto is_seam = [&](size_t at) {
    const bool ascii = ((text[at - 1] | text[at]) & 0x80) == 0;
    if (!ascii && !(is_whole_char(at, 0) && is_whole_char(utf8::previous(text, at), at)))
      return false;
    if (cut_at(text, at) != Cut::kSafe) return false;
    const auto rounds = tokenizer_.added_before();
    return std::all_of(rounds.begin(), rounds.end(),
                       [&](auto& added) { return added.can_cut(text, at); });
  };
  // Seams come every few bytes or hardly at all, so a stretch without any is only sampled.
  constexpr size_t kTried = 512;
  constexpr size_t kSkipped = 16384 - kTried;
  size_t at = std::max<size_t>(from, 1);
  for (size_t tried = 1; at < to && at + 1 < text.size(); ++tried) {
    if (is_seam(at)) return at;
    at += tried % kTried == 0 ? kSkipped : 1;
  }
  return std::nullopt;
}

size_t SeamFinder::context() const {
  size_t bytes = 4;
  for (const AddedTokens& added : tokenizer_.added_before())
    bytes = std::max(bytes, added.longest());
  return bytes;
}

}  // namespace tokmill
