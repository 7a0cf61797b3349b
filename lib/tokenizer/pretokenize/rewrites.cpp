// The steps that change the text of each piece.

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/tokenizer/pretokenize/steps.hpp"

namespace tokmill {
namespace {

/// Calls `rewrite(writer, span)` for each piece, and makes pieces of what it writes.
template <typename Rewrite>
void rewrite_each(Pieces& pieces, std::vector<Span>& out, TextBuffer& room, Rewrite rewrite) {
  Rewriter writer(pieces.text, room);
  for (const Span& piece : pieces.spans) {
    const auto begin = uint32_t(writer.size());
    writer.seek(piece.begin);
    rewrite(writer, piece);
    out.push_back({begin, uint32_t(writer.size())});
  }
  pieces.text = writer.text();
}

class MarkSpacesStep final : public PreTokenizerStep {
 public:
  explicit MarkSpacesStep(spec::MarkSpaces marking) : marking_(std::move(marking)) {}

  void apply(Pieces& pieces, std::vector<Span>& out, StepRoom& room) const override {
    const std::string_view marker = marking_.marker;
    rewrite_each(pieces, out, room.text, [&](Rewriter& writer, const Span& piece) {
      std::string_view rest = slice(pieces.text.bytes, piece);
      if (rest[0] != ' ' && !rest.starts_with(marker) && takes_prefix(pieces, piece)) {
        writer.prepend(marker);
      }
      while (marker != " ") {
        const size_t space = rest.find(' ');
        if (space == rest.npos) break;
        writer.keep(rest.substr(0, space));
        writer.keep(marker);
        rest.remove_prefix(space + 1);
      }
      writer.keep(rest);
    });
  }

  bool carry(SplitSeam& seam) const override {
    const char32_t marker = utf8::first(marking_.marker);
    if (seam.seam.left == ' ') seam.seam.left = marker;
    if (seam.seam.right == ' ') seam.seam.right = marker;
    // Alone, the right side would not know that a new piece starts and wants its prefix.
    return seam.state == SplitSeam::kOpen || seam.seam.right == marker ||
           marking_.prefix != spec::Prefix::kAlways;
  }

 private:
  bool takes_prefix(const Pieces& pieces, const Span& piece) const {
    if (marking_.prefix == spec::Prefix::kFirst) {
      return pieces.start == Start::kDocument && pieces.text.origins[piece.begin].begin == 0;
    }
    const bool continues = &piece == pieces.spans.data() && pieces.start == Start::kContinued;
    return marking_.prefix == spec::Prefix::kAlways && !continues;
  }

  spec::MarkSpaces marking_;
};

class ByteAlphabetStep final : public PreTokenizerStep {
 public:
  void apply(Pieces& pieces, std::vector<Span>& out, StepRoom& room) const override {
    rewrite_each(pieces, out, room.text, [&](Rewriter& writer, Span piece) {
      for (const char byte : slice(pieces.text.bytes, piece)) {
        const std::string_view spelled = alphabet_char(uint8_t(byte));
        utf8::is_continuation(byte) ? writer.insert(spelled) : writer.keep(spelled);
      }
    });
  }

  bool carry(SplitSeam& seam) const override {
    const auto spelled = [](char byte) { return utf8::first(alphabet_char(uint8_t(byte))); };
    seam.seam = {spelled(utf8::Encoded(seam.seam.left).view().back()),
                 spelled(utf8::Encoded(seam.seam.right).view().front())};
    return true;
  }
};

}  // namespace

std::unique_ptr<PreTokenizerStep> make_step(const spec::MarkSpaces& marking) {
  return std::make_unique<MarkSpacesStep>(marking);
}

std::unique_ptr<PreTokenizerStep> make_step(const spec::ByteAlphabet& /*alphabet*/) {
  return std::make_unique<ByteAlphabetStep>();
}

}  // namespace tokmill
