#include "lib/tokenizer/ascii_words.hpp"

namespace tokmill {

std::optional<Start> AsciiWords::append_piece(std::string_view word, Buffer<char>& out) {
  if (word.size() <= kHead || uint8_t(word[0] | word[1]) >= 0x80) return std::nullopt;
  Piece& head = heads_[pair_at(word.data())];
  if (head.size == kUnlearned) head = learn_piece(word.substr(0, kHead));
  if (head.size == kNoShortCut) return std::nullopt;
  char* to = out.room_for(sizeof(head.bytes) + word.size());
  std::copy_n(head.bytes, sizeof(head.bytes), to);
  to += head.size;
  uint8_t* followers = followers_.data();
  for (const char* pair = word.data() + kHead - 1; pair + 1 < word.end(); ++pair) {
    if (uint8_t(pair[1]) >= 0x80) return std::nullopt;
    uint8_t& follower = followers[pair_at(pair)];
    if (follower == kUnlearned) [[unlikely]]
      follower = learn_follower(pair);
    if (follower == kNoShortCut) return std::nullopt;
    *to++ = char(follower);
  }
  out.set_end(to);
  return head.start;
}

AsciiWords::Piece AsciiWords::learn_piece(std::string_view text) {
  Piece piece{.size = kNoShortCut};
  size_t parts = 0;
  stages_.prepare(
      {text}, Start::kContinued, tokenizer_.pre_tokenizer().step_count(),
      [&](const Pieces& pieces) {
        parts += pieces.spans.size();
        if (pieces.spans.empty() || pieces.spans[0].size() > sizeof(piece.bytes)) return;
        piece.size = uint8_t(
            slice(pieces.text.bytes, pieces.spans[0]).copy(piece.bytes, sizeof(piece.bytes)));
        piece.start = pieces.start;
      },
      [&](const spec::AddedToken&, Text) { ++parts; });
  return parts == 1 ? piece : Piece{.size = kNoShortCut};
}

uint8_t AsciiWords::learn_follower(const char* pair) {
  const std::vector<SplitSeam> seams =
      tokenizer_.carry({char32_t(pair[0]), char32_t(pair[1]), true});
  if (seams.size() != 1 || seams[0].state != SplitSeam::kOpen) return kNoShortCut;
  const Piece piece = learn_piece({pair + 1, 1});
  return piece.size == 1 && piece.bytes[0] != kUnlearned ? uint8_t(piece.bytes[0]) : kNoShortCut;
}

}  // namespace tokmill
