#include "lib/tokenizer/plain_encoder.hpp"

#include <cassert>

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/models/running_unigram.hpp"

namespace tokmill {

template <typename Lead>
void PlainEncoder::encode_by(Lead lead, Start start, Buffer<TokenId>& ids,
                             Buffer<Offsets>* offsets) {
  const spec::Template& rules = tokenizer_.sequence_template();
  float running_score = 0;
  const auto on_token = [&](const spec::AddedToken& token, Text matched) {
    ids.push_back(token.id);
    if (offsets == nullptr) return;
    const Span whole{0, uint32_t(matched.bytes.size())};
    offsets->push_back(offsets_of(origin_of(matched, whole), matched.bytes, rules, start));
  };
  const auto on_pieces = [&](const Pieces& pieces) {
    for (const Span span : pieces.spans) {
      const Text piece = pieces.text.part(span);
      encode_piece(piece.bytes, running_score, {ids, offsets != nullptr ? &spans_ : nullptr});
      const TokenId* id = ids.end() - spans_.size();
      for (const Span bytes : spans_) {
        std::string_view token = rules.trim_offsets ? tokenizer_.token(*id) : "";
        // The reference's Unigram names an unknown token by its text.
        if (tokenizer_.unigram() != nullptr && *id == tokenizer_.unknown_id())
          token = slice(piece.bytes, bytes);
        offsets->push_back(offsets_of(origin_of(piece, bytes), token, rules, start));
        ++id;
      }
    }
  };
  lead(on_pieces, on_token);
}

void PlainEncoder::encode(std::string_view text, Start start, Buffer<TokenId>& ids,
                          Buffer<Offsets>* offsets) {
  assert(text.size() <= UINT32_MAX);
  const Text whole = offsets != nullptr ? stages_.with_origins(text) : Text{text};
  const auto lead = [&](auto& on_pieces, auto& on_token) {
    stages_.run(whole, start, on_pieces, on_token);
  };
  encode_by(lead, start, ids, offsets);
}

bool PlainEncoder::encode_word(std::string_view word, Start start, Buffer<TokenId>& ids,
                               Buffer<Offsets>& offsets) {
  const size_t steps = tokenizer_.pre_tokenizer().step_count();
  const auto lead = [&](auto& on_pieces, auto& on_token) {
    stages_.prepare(stages_.with_origins(word), start, steps, on_pieces, on_token);
  };
  encode_by(lead, start, ids, &offsets);
  return !stages_.take_lag();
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

}  // namespace tokmill
