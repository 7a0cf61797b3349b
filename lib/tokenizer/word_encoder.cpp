#include "lib/tokenizer/word_encoder.hpp"

#include "lib/tokenizer/models/unigram.hpp"

namespace tokmill {

void WordEncoder::encode(Misses& words) {
  piece_text_.recycle();
  if (tokenizer_.unigram() == nullptr) return encode_together(words);
  for (size_t i = 0; i < words.pieces.size(); ++i) {
    if (!encode_fragment(words.pieces[i], words.starts[i], words.leads[i], words.ids))
      words.not_to_keep.push_back(i);
    words.ends.push_back(words.ids.size());
  }
  scratch_.recycle();
  close_calls_.update();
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

/// A word with a match must not be cached, or later ones would go uncounted.
bool WordEncoder::count_matches(uint64_t matches_before) {
  special_matches_ += stages_.special_matches() - matches_before;
  return stages_.special_matches() != matches_before;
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
    if (count_matches(matches_before)) words.not_to_keep.push_back(i);
    // An index into `id_ends_`, which is looked up below.
    words.ends.push_back(id_ends_.size() - 1 + piece_ends_.size());
  }
  encode_gathered();
  for (size_t& end : words.ends) end = id_ends_[end];
}

bool WordEncoder::encode_fragment(std::string_view word, Start start, size_t lead,
                                  Buffer<TokenId>& ids) {
  const std::string_view with_lead(word.data() - lead, lead + word.size());
  const uint64_t hash = LongCache::hash_of(with_lead, unsigned(lead));
  LongCache& close_calls = close_calls_.get();
  if (const auto known = close_calls.find(hash, with_lead); known && start == Start::kContinued) {
    ids.append(*known);
    return false;
  }
  const size_t first = ids.size();
  const uint64_t matches_before = stages_.special_matches();
  const bool clear = encode_pieces(word, start, true, ids);
  const bool has_matches = count_matches(matches_before);
  if (clear) return !has_matches;
  ids.resize(first);
  encode_after_lead(with_lead, lead, ids);
  if (!has_matches)
    close_calls.insert(hash, with_lead, {ids.begin() + first, ids.end()}, close_calls_.local());
  return false;
}

/// The lead has the same ids alone as in the whole, so the rest are those after as many.
void WordEncoder::encode_after_lead(std::string_view text, size_t lead, Buffer<TokenId>& ids) {
  const size_t first = ids.size();
  if (lead > 0) encode_pieces(text.substr(0, lead), Start::kContinued, false, ids);
  const size_t lead_end = ids.size();
  ids.resize(first);
  encode_pieces(text, Start::kContinued, false, ids);
  ids.set_end(std::copy(ids.begin() + lead_end, ids.end(), ids.begin() + first));
}

bool WordEncoder::encode_pieces(std::string_view text, Start start, bool may_be_fragment,
                                Buffer<TokenId>& ids) {
  const Unigram& model = *tokenizer_.unigram();
  bool clear = true;
  const auto on_piece = [&](Start piece_start) {
    if (may_be_fragment && piece_start == Start::kContinued) {
      clear &= model.encode_if_clear(view(piece_text_), ids, scratch_);
    } else {
      model.encode(view(piece_text_), {ids}, scratch_);
    }
    piece_text_.clear();
  };
  prepare(text, start, on_piece, [&](TokenId id) { ids.push_back(id); });
  return clear;
}

}  // namespace tokmill
