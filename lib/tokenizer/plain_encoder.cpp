#include "lib/tokenizer/plain_encoder.hpp"

#include "formats/base/utf8.hpp"
#include "lib/models/running_unigram.hpp"

namespace tokmill {
namespace {

Span origin_of(Text text, Span bytes) {
  const auto last = uint32_t(text.bytes.size() - 1);
  return {text.origins[std::min(bytes.begin, last)].begin,
          text.origins[std::min(bytes.end - 1, last)].end};
}

}  // namespace

void PlainEncoder::encode(std::string_view text, Start start, Buffer<TokenId>& ids,
                          Buffer<Offsets>* offsets) {
  float running_score = 0;
  const auto on_token = [&](const spec::AddedToken& token, Text matched) {
    ids.push_back(token.id);
    if (offsets == nullptr) return;
    const Span whole{0, uint32_t(matched.bytes.size())};
    offsets->push_back(trim(origin_of(matched, whole), matched.bytes, start));
  };
  const auto on_pieces = [&](const Pieces& pieces) {
    for (const Span span : pieces.spans) {
      const Text piece = pieces.text.part(span);
      encode_piece(piece.bytes, running_score, {ids, offsets != nullptr ? &spans_ : nullptr});
      const TokenId* id = ids.end() - spans_.size();
      for (const Span bytes : spans_) {
        offsets->push_back(trim(origin_of(piece, bytes), tokenizer_.token(*id++), start));
      }
    }
  };
  stages_.run(offsets != nullptr ? stages_.with_origins(text) : Text{text}, start, on_pieces,
              on_token);
}

void PlainEncoder::encode_piece(std::string_view piece, float& running_score, Tokens out) {
  spans_.clear();
  if (const RunningUnigram* unigram = tokenizer_.running_unigram()) {
    unigram->encode_exactly(piece, running_score, out, scratch_);
  } else {
    tokenizer_.model().encode(piece, out, scratch_);
  }
}

std::vector<std::string> PlainEncoder::spell_unknowns(std::string_view text) {
  std::vector<std::string> spellings;
  Buffer<TokenId> ids;
  float running_score = 0;
  const auto on_token = [&](const spec::AddedToken& token, Text) {
    if (token.id == tokenizer_.spelled_unknown()) spellings.push_back(token.content);
  };
  const auto on_pieces = [&](const Pieces& pieces) {
    for (const Span span : pieces.spans) {
      const std::string_view piece = slice(pieces.text.bytes, span);
      ids.clear();
      encode_piece(piece, running_score, {ids, &spans_});
      for (size_t i = 0; i < ids.size(); ++i) {
        if (ids[i] == tokenizer_.spelled_unknown()) spellings.emplace_back(slice(piece, spans_[i]));
      }
    }
  };
  stages_.run({text}, Start::kDocument, on_pieces, on_token);
  return spellings;
}

/// Byte-level post-processors can leave a token's outer spaces out of its span.
Offsets PlainEncoder::trim(Span span, std::string_view token, Start start) const {
  const spec::Template& rules = tokenizer_.sequence_template();
  if (!rules.trim_offsets) return {span, span};
  constexpr char32_t kAlphabetSpace = 0x120;
  uint32_t characters = 0;
  uint32_t leading = 0;
  uint32_t trailing = 0;
  utf8::for_each(token, [&](char32_t c, std::string_view) {
    const bool space = c == kAlphabetSpace || unicode::whitespace().contains(c);
    leading += space && leading == characters;
    trailing = space ? trailing + 1 : 0;
    ++characters;
  });
  const auto without = [&](uint32_t front) {
    const uint32_t begin = std::min(span.begin + front, span.end);
    const bool too_short = span.end < trailing && start == Start::kDocument;
    return Span{begin, too_short ? span.end : span.end - std::min(trailing, span.end - begin)};
  };
  const Span if_first = without(rules.keeps_first_space && leading == 1 ? 0 : leading);
  return {span.begin == 0 && start == Start::kDocument ? if_first : without(leading), if_first};
}

}  // namespace tokmill
