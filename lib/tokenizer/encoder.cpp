#include "lib/tokenizer/encoder.hpp"

#include <cassert>

namespace tokmill {
namespace {

/// A Unigram may break a tie in a word by the text since the last safe cut, which is the word's
/// lead. This follows the leads through one segment.
class Leads {
 public:
  /// `ends` are those of the next words, and `cuts` says which are safe. Drops each end that would
  /// give the next word too long a lead, which keeps time linear, and returns how many stay. Writes
  /// the lead of the word before each of those, and of the one after the last.
  size_t measure(std::span<uint32_t> ends, const Cut* cuts, uint8_t* leads) {
    int64_t last_safe = last_safe_;  // The writes to `leads` would keep the member in memory.
    size_t kept = 0;
    leads[0] = next_lead_;
    for (size_t i = 0; i < ends.size(); ++i) {
      const uint32_t end = ends[i];
      last_safe = either<int64_t>(cuts[i] == Cut::kSafe, end, last_safe);
      const int64_t lead = end - last_safe;
      if (lead > kLongest) [[unlikely]]
        continue;
      ends[kept] = end;
      ++kept;
      leads[kept] = uint8_t(lead);
    }
    last_safe_ = last_safe;
    next_lead_ = leads[kept];
    return kept;
  }

 private:
  static constexpr int64_t kLongest = 128;

  int64_t last_safe_ = -kLongest;  // The segment's start is no cut, so no lead may reach it.
  uint8_t next_lead_ = 0;
};

}  // namespace

Encoder::Encoder(const Tokenizer& tokenizer, SpecialTokens special, Yield yield)
    : tokenizer_(tokenizer),
      stages_(tokenizer, special),
      seams_(tokenizer),
      queue_(tokenizer.caches(special, yield), tokenizer.key_maker(), [this](Misses& misses) {
        if (spans_) return spans_->encode(misses);
        if (words_) return words_->encode(misses);
        tokenizer_.model().encode_all(misses.pieces, misses.ids, misses.ends, scratch_);
      }) {
  if (yield == Yield::kWordSpans) {
    assert(tokenizer.word_scan() != nullptr);
    spans_.emplace(tokenizer, special);
  } else if (tokenizer.word_scan() != nullptr) {
    words_.emplace(tokenizer, special);
  }
}

void Encoder::begin(Drafts& drafts) {
  drafts.values_.recycle();
  drafts.ends_.clear();
  queue_.begin(drafts.values_, drafts.ends_);
}

void Encoder::add(std::string_view text, Start start) {
  assert(text.size() <= UINT32_MAX);
  stages_.split_raw(
      {text}, start,
      [&](Text segment, Start at) {
        words_ || spans_ ? queue_words(segment.bytes, at) : queue_pieces(segment, at);
      },
      [&](const spec::AddedToken& token, Text) { queue_.add(token.id); });
  queue_.mark();
}

void Encoder::finish() {
  queue_.finish();
  if (words_) words_->finish();
}

void Encoder::queue_pieces(Text segment, Start start) {
  const PreTokenizer& pre_tokenizer = tokenizer_.pre_tokenizer();
  const auto queue = [&](const char* text, Span span) {
    pre_tokenizer.scan(text, span, scan_scratch_,
                       [&](uint32_t from, auto ends) { queue_.add(text, from, ends); });
  };
  const size_t steps = pre_tokenizer.steps_before_scan();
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

/// Moves to the front those `ends` at which the segment may be cut, writes the kind of each to
/// `cuts`, and returns how many they are.
inline size_t Encoder::keep_cuts(std::string_view segment, std::span<uint32_t> ends, Cut* cuts) {
  const Cut also_refused = spans_ ? Cut::kIfClear : Cut::kUnsafe;
  size_t kept = 0;
  for (const uint32_t end : ends) {
    // Always written and sometimes counted, since no predictor could learn the branch.
    const Cut cut = seams_.cut_at(segment, end);
    ends[kept] = end;
    cuts[kept] = cut;
    kept += size_t{cut != Cut::kUnsafe} & size_t{cut != also_refused};
  }
  return kept;
}

/// A scanner proposes where words end, a batch at a time. A word goes on past any end that is no
/// seam, so it may begin in one batch and end in a later one.
void Encoder::queue_words(std::string_view segment, Start start) {
  const auto size = uint32_t(segment.size());
  uint32_t ends[kScanRoom];
  Cut cuts[kScanRoom];
  Leads leads;
  uint32_t scanned = 0;
  uint32_t queued = 0;
  while (scanned < size) {
    const size_t proposed = tokenizer_.word_scan()(segment.data(), size, scanned, ends);
    scanned = ends[proposed - 1];

    // The segment's own end needs no proof.
    const bool is_last = scanned == size;
    size_t words = keep_cuts(segment, {ends, proposed - is_last}, cuts);
    if (tokenizer_.unigram() != nullptr && !spans_)
      words = leads.measure({ends, words}, cuts, queue_.next_leads());
    if (is_last) {
      ends[words] = size;
      ++words;
    }
    if (words == 0) continue;

    queue_.add(segment.data(), queued, {ends, words}, queued == 0 ? start : Start::kContinued);
    queued = ends[words - 1];
  }
}

}  // namespace tokmill
