#include "lib/tokenizer/encoder.hpp"

namespace tokmill {
namespace {

/// Follows how far each word of a segment starts from the last safe cut.
class Leads {
 public:
  /// Writes the lead of the word before each of `ends`, and of the one after the last. Cuts with a
  /// long lead are dropped, which keeps time linear. Returns how many stay.
  size_t measure(std::span<uint32_t> ends, const Cut* cuts, uint8_t* leads) {
    int64_t last_safe = last_safe_;
    size_t kept = 0;
    leads[0] = next_;
    for (const uint32_t end : ends) {
      last_safe = either<int64_t>(*cuts++ == Cut::kSafe, end, last_safe);
      if (end - last_safe > kLongest) [[unlikely]]
        continue;
      ends[kept++] = end;
      leads[kept] = uint8_t(end - last_safe);
    }
    last_safe_ = last_safe;
    next_ = leads[kept];
    return kept;
  }

 private:
  static constexpr int64_t kLongest = 128;

  int64_t last_safe_ = -kLongest;  // The segment's start is no cut, so no lead may reach it.
  uint8_t next_ = 0;
};

}  // namespace

Encoder::Encoder(const Tokenizer& tokenizer, SpecialTokens special)
    : tokenizer_(tokenizer),
      stages_(tokenizer, special),
      seams_(tokenizer),
      queue_([this](Misses& misses) {
        if (words_) return words_->encode(misses);
        tokenizer_.model().encode_all(misses.pieces, misses.ids, misses.ends, scratch_);
      }) {
  if (tokenizer.word_scan() != nullptr) words_.emplace(tokenizer, special);
}

void Encoder::add(std::string_view text, Start start) {
  stages_.split_raw(
      {text}, start,
      [&](Text segment, Start at) {
        words_ ? queue_words(segment.bytes, at) : queue_pieces(segment, at);
      },
      [&](const spec::AddedToken& token, Text) { queue_.add(token.id); });
  queue_.mark();
}

void Encoder::queue_pieces(Text segment, Start start) {
  const Scan scan = tokenizer_.pre_tokenizer().last_scan();
  const auto queue = [&](const char* text, Span span) {
    scan_in_batches(scan, text, span.begin, span.end,
                    [&](uint32_t from, auto ends) { queue_.add(text, from, ends); });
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
  Cut cuts[kScanRoom];
  Leads leads;
  for (uint32_t scanned = 0, queued = 0; scanned < size;) {
    const size_t proposed = tokenizer_.word_scan()(segment.data(), size, scanned, ends);
    scanned = ends[proposed - 1];
    size_t count = 0;
    for (const uint32_t end : std::span(ends, proposed - (scanned == size))) {
      const Cut cut = cuts[count] = seams_.cut_at(segment, end);
      ends[count] = end;
      count += cut != Cut::kUnsafe;
    }
    if (tokenizer_.unigram() != nullptr)
      count = leads.measure({ends, count}, cuts, queue_.next_leads());
    if (scanned == size) ends[count++] = size;
    if (count == 0) continue;
    queue_.add(segment.data(), queued, {ends, count}, queued == 0 ? start : Start::kContinued);
    queued = ends[count - 1];
  }
}

}  // namespace tokmill
