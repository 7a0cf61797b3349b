#include "lib/tokenizer/word_encoder.hpp"

#include "lib/models/unigram.hpp"

namespace tokmill {

void WordEncoder::encode(Misses& words) {
  piece_text_.recycle();
  tokenizer_.unigram() != nullptr ? encode_fragments(words) : encode_together(words);
  scratch_.recycle();
}

template <typename OnPiece, typename OnToken>
void WordEncoder::prepare(std::string_view word, Start start, OnPiece on_piece, OnToken on_token) {
  if (start == Start::kContinued) {
    if (const auto piece_start = ascii_.append_piece(word, piece_text_))
      return on_piece(*piece_start);
  }
  const auto on_pieces = [&](const Pieces& pieces) {
    Start piece_start = pieces.start;
    for (const Span span : pieces.spans) {
      piece_text_.append(slice(pieces.text.bytes, span));
      on_piece(std::exchange(piece_start, Start::kSegment));
    }
  };
  stages_.prepare({word}, start, tokenizer_.pre_tokenizer().step_count(), on_pieces,
                  [&](const spec::AddedToken& token, Text) { on_token(token.id); });
}

void WordEncoder::count_matches(Misses& words, size_t word, uint64_t matches_before) {
  if (stages_.special_matches() == matches_before) return;
  special_matches_ += stages_.special_matches() - matches_before;
  words.not_to_keep.push_back(word);  // A cached match would go uncounted.
}

void WordEncoder::encode_together(Misses& words) {
  piece_ends_.clear();
  id_ends_.clear();
  id_ends_.push_back(0);
  const auto encode_gathered = [&] {
    pieces_.clear();
    for (size_t i = 0, begin = 0; i < piece_ends_.size(); begin = piece_ends_[i++]) {
      pieces_.push_back(view(piece_text_).substr(begin, piece_ends_[i] - begin));
    }
    tokenizer_.model().encode_all(pieces_, words.ids, id_ends_, scratch_);
    piece_text_.clear();
    piece_ends_.clear();
  };
  const auto on_token = [&](TokenId id) {
    encode_gathered();
    words.ids.push_back(id);
    id_ends_.push_back(words.ids.size());
  };
  for (size_t i = 0; i < words.pieces.size(); ++i) {
    const uint64_t matches_before = stages_.special_matches();
    prepare(
        words.pieces[i], words.starts[i], [&](Start) { piece_ends_.push_back(piece_text_.size()); },
        on_token);
    count_matches(words, i, matches_before);
    // For now, in pieces and tokens.
    words.ends.push_back(id_ends_.size() - 1 + piece_ends_.size());
  }
  encode_gathered();
  for (size_t& end : words.ends) end = id_ends_[end];
}

void WordEncoder::encode_fragments(Misses& words) {
  Buffer<TokenId>& ids = words.ids;
  for (size_t i = 0; i < words.pieces.size(); words.ends.push_back(ids.size()), ++i) {
    const std::string_view word = words.pieces[i];
    const uint8_t lead = words.leads[i];
    const std::string_view with_lead(word.data() - lead, lead + word.size());
    const uint64_t hash = LongCache::hash_of(with_lead, lead);
    const auto known =
        words.starts[i] == Start::kContinued ? close_calls_.find(hash, with_lead) : std::nullopt;
    if (known) {
      ids.append(*known);
      words.not_to_keep.push_back(i);
      continue;
    }
    const size_t first = ids.size();
    const uint64_t matches_before = stages_.special_matches();
    const bool clear = encode_unless_close(word, words.starts[i], ids);
    count_matches(words, i, matches_before);
    if (clear) continue;

    words.not_to_keep.push_back(i);
    const bool has_matches = stages_.special_matches() != matches_before;
    ids.resize(first);
    encode_plainly(with_lead.substr(0, lead), ids);
    const size_t lead_end = ids.size();
    ids.resize(first);
    encode_plainly(with_lead, ids);
    ids.set_end(std::copy(ids.begin() + lead_end, ids.end(), ids.begin() + first));
    if (!has_matches) close_calls_.insert(hash, with_lead, {ids.begin() + first, ids.end()});
  }
}

bool WordEncoder::encode_unless_close(std::string_view word, Start start, Buffer<TokenId>& ids) {
  const Unigram& model = *tokenizer_.unigram();
  bool clear = true;
  const auto on_piece = [&](Start piece_start) {
    if (piece_start == Start::kContinued) {
      clear &= model.encode_if_clear(view(piece_text_), ids, scratch_);
    } else {
      model.encode(view(piece_text_), {ids}, scratch_);
    }
    piece_text_.clear();
  };
  prepare(word, start, on_piece, [&](TokenId id) { ids.push_back(id); });
  return clear;
}

void WordEncoder::encode_plainly(std::string_view text, Buffer<TokenId>& ids) {
  const auto on_piece = [&](Start) {
    tokenizer_.model().encode(view(piece_text_), {ids}, scratch_);
    piece_text_.clear();
  };
  if (!text.empty())
    prepare(text, Start::kContinued, on_piece, [&](TokenId id) { ids.push_back(id); });
}

}  // namespace tokmill
