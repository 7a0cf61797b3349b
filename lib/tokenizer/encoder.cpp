#include "lib/tokenizer/encoder.hpp"

#include "lib/models/unigram.hpp"

namespace tokmill {

Encoder::Encoder(const Tokenizer& tokenizer, SpecialTokens special)
    : tokenizer_(tokenizer),
      stages_(tokenizer, special),
      seams_(tokenizer),
      queue_([this](Misses& misses) {
        if (tokenizer_.word_scan() != nullptr) return encode_words(misses);
        tokenizer_.model().encode_all(misses.pieces, misses.ids, misses.ends, scratch_);
      }) {}

void Encoder::add(std::string_view text, Start start) {
  stages_.split_raw(
      {text}, start,
      [&](Text segment, Start at) {
        tokenizer_.word_scan() != nullptr ? queue_words(segment.bytes, at)
                                          : queue_pieces(segment, at);
      },
      [&](const spec::AddedToken& token, Text) { queue_.add(token.id); });
  queue_.mark();
}

void Encoder::queue_pieces(Text segment, Start start) {
  const Scan scan = tokenizer_.pre_tokenizer().last_scan();
  const auto queue = [&](const char* text, Span span) {
    if (scan == nullptr) return queue_.add(text, span.begin, {&span.end, 1});
    uint32_t ends[kScanRoom];
    for (uint32_t at = span.begin; at < span.end;) {
      const size_t count = scan(text, span.end, at, ends);
      queue_.add(text, at, {ends, count});
      at = ends[count - 1];
    }
  };
  const size_t steps = tokenizer_.pre_tokenizer().step_count() - (scan != nullptr);
  if (steps == 0 && tokenizer_.normalizer().empty()) {
    return queue(segment.bytes.data(), {0, uint32_t(segment.bytes.size())});
  }
  const auto on_pieces = [&](const Pieces& pieces) {
    for (const Span span : pieces.spans) queue(pieces.text.bytes.data(), span);
    // A rewritten text is about to be written over.
    if (pieces.text.bytes.data() != segment.bytes.data()) queue_.flush();
  };
  stages_.prepare(segment, start, steps, on_pieces,
                  [&](const spec::AddedToken& token, Text) { queue_.add(token.id); });
}

void Encoder::queue_words(std::string_view segment, Start start) {
  const auto size = uint32_t(segment.size());
  uint32_t ends[kScanRoom];
  for (uint32_t scanned = 0, queued = 0; scanned < size;) {
    const size_t proposed = tokenizer_.word_scan()(segment.data(), size, scanned, ends);
    scanned = ends[proposed - 1];
    size_t count = 0;
    for (const uint32_t end : std::span(ends, proposed - (scanned == size))) {
      ends[count] = end;
      count += seams_.allows(segment, end);
    }
    if (scanned == size) ends[count++] = size;
    if (count == 0) continue;
    queue_.add(segment.data(), queued, {ends, count}, queued == 0 ? start : Start::kContinued);
    queued = ends[count - 1];
  }
}

void Encoder::encode_words(Misses& words) {
  const uint64_t matches_before = stages_.special_matches();
  piece_text_.recycle();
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
  const auto on_pieces = [&](const Pieces& pieces) {
    for (const Span span : pieces.spans) {
      piece_text_.append(slice(pieces.text.bytes, span));
      piece_ends_.push_back(piece_text_.size());
    }
  };
  const auto on_token = [&](const spec::AddedToken& token, Text) {
    encode_gathered();
    words.ids.push_back(token.id);
    id_ends_.push_back(words.ids.size());
  };
  const size_t steps = tokenizer_.pre_tokenizer().step_count();
  for (size_t i = 0; i < words.pieces.size(); ++i) {
    stages_.prepare({words.pieces[i]}, words.starts[i], steps, on_pieces, on_token);
    words.ends.push_back(id_ends_.size() - 1 +
                         piece_ends_.size());  // For now, in pieces and tokens.
  }
  encode_gathered();
  for (size_t& end : words.ends) end = id_ends_[end];
  words.cacheable =
      stages_.special_matches() == matches_before;  // A cached match would go uncounted.
}

void DraftResolver::resolve(Buffer<TokenId>& ids, std::vector<size_t>& ends, float& running_score) {
  if (unigram_ == nullptr) return;
  drafts_.swap(ids);
  ids.clear();
  size_t begin = 0;
  for (size_t& end : ends) {
    if (&end != ends.data()) running_score = 0;
    unigram_->resolve({drafts_.data() + begin, end - begin}, running_score, ids, scratch_);
    begin = std::exchange(end, ids.size());
  }
}

}  // namespace tokmill
