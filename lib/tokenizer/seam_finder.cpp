#include "lib/tokenizer/seam_finder.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {

bool SeamFinder::decide(std::string_view text, size_t at) {
  const Seam seam{utf8::last(text.substr(0, at)), utf8::first(text.substr(at))};
  Memo& memo = memos_[((seam.left * 0x9E3779B1U + seam.right) * 0x85EBCA6BU >> 16) % memos_.size()];
  if (memo.verdict == kUnknown || memo.seam.left != seam.left || memo.seam.right != seam.right) {
    memo = {seam, tokenizer_.can_cut(seam) ? kYes : kNo};
  }
  if ((seam.left | seam.right) < 0x80) by_bytes_[seam.left * 256 + seam.right] = memo.verdict;
  return memo.verdict == kYes;
}

std::optional<size_t> SeamFinder::find(std::string_view text, size_t from, size_t to) {
  const auto is_whole_char = [&](size_t begin, size_t end) {
    const auto [code, size] = utf8::decode_checked(text.substr(begin));
    return code != utf8::kInvalid && (end == 0 || begin + size == end);
  };
  // Seams come every few bytes or hardly at all, so a stretch without any is only sampled.
  constexpr size_t kTried = 512;
  constexpr size_t kSkipped = 16384 - kTried;
  for (size_t at = std::max<size_t>(from, 1), tried = 1; at < std::min(to, text.size());
       at += tried++ % kTried == 0 ? kSkipped : 1) {
    const bool ascii = ((text[at - 1] | text[at]) & 0x80) == 0;
    if (!ascii && !(is_whole_char(at, 0) && is_whole_char(utf8::previous(text, at), at))) continue;
    if (!allows(text, at)) continue;
    const auto rounds = tokenizer_.added_before();
    if (std::all_of(rounds.begin(), rounds.end(),
                    [&](auto& added) { return added.can_cut(text, at); })) {
      return at;
    }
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
