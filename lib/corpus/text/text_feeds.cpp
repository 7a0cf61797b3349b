#include "lib/corpus/feeds.hpp"

namespace tokmill {
namespace {

constexpr size_t kLongestStep = size_t{16} << 10;

/// Boundaries are sought this many bytes at a time.
size_t step_of(const InputOptions& options) {
  return std::min<size_t>(options.chunk_size, kLongestStep);
}

size_t range_size(const InputOptions& options) {
  return options.chunk_size / step_of(options) * step_of(options);
}

/// The first boundary in [from, to), a step at a time, or the input's end if that comes first.
/// `extend(size)` grows `bytes` to that size, unless the input ends.
template <typename Extend>
std::optional<Boundary> search(const Boundaries& boundaries, const Buffer<char>& bytes, size_t from,
                               size_t to, size_t step, Extend extend) {
  for (; from < to; from += step) {
    extend(from + step + boundaries.context());
    if (from >= bytes.size()) return Boundary{bytes.size()};
    if (const auto found = boundaries.find(view(bytes), from, from + step)) return found;
  }
  return bytes.size() < to ? std::optional(Boundary{bytes.size()}) : std::nullopt;
}

/// Finds where a chunk ends, at or after `from`. Its bytes start at `origin` in the input.
template <typename Extend>
void find_end(const InputOptions& options, const Boundaries& boundaries, Chunk& chunk,
              uint64_t origin, size_t from, Extend extend) {
  const size_t limit = from + options.max_record + boundaries.context();
  const auto grow = [&](size_t size) {
    chunk.will_grow_to(size);
    extend(size);
  };
  const auto end = search(boundaries, chunk.bytes, from, limit, step_of(options), grow);
  chunk.end = end.value_or(Boundary{limit - 1});
  chunk.overflows = !end;
  if (end && !end->inside_document) chunk.next_offset = origin + end->at;
}

/// Whether reading goes on after a record that passes the size limit.
bool passes_over_overflow(const InputOptions& options, const Chunk& chunk) {
  return chunk.format == InputFormat::kJsonl && options.on_error != OnError::kFail;
}

struct RecordEnd {
  uint64_t dropped;  // From the front of the bytes.
  size_t at;         // In what is left of them.
};

/// Finds the end of a record at or after `from`, in constant memory. `read_more()` appends to
/// `bytes`, and returns false if the input has ended.
template <typename ReadMore>
RecordEnd pass_record(const Boundaries& boundaries, Buffer<char>& bytes, size_t from,
                      ReadMore read_more) {
  const auto extend = [&](size_t size) {
    for (bool more = true; more && bytes.size() < size;) more = read_more();
  };
  for (uint64_t dropped = 0;;) {
    const size_t to = from + kLongestStep;
    if (const auto end = search(boundaries, bytes, from, to, kLongestStep, extend))
      return {dropped, end->at};
    from = boundaries.context();
    bytes.erase_front(to - from);
    dropped += to - from;
  }
}

class RangeFeed final : public Feed {
 public:
  RangeFeed(const InputOptions& options, SharedSource source, uint64_t offset, uint64_t limit)
      : size_(range_size(options)),
        next_{std::move(source), std::min(offset, limit), 0, limit, true} {}

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    chunk.raw_size = next_.size = std::min(size_, next_.limit - next_.offset);
    chunk.range = next_;
    next_.offset += next_.size;
    next_.begins_at_offset = false;
    return next_.offset < next_.limit;
  }
  bool is_instant() const override { return true; }

 private:
  uint64_t size_;
  Chunk::Range next_;
};

class StreamFeed final : public Feed {
 public:
  StreamFeed(const InputOptions& options, InputFormat format, std::unique_ptr<Stream> stream,
             uint64_t offset)
      : options_(options), format_(format), stream_(std::move(stream)), start_(offset) {}

  bool next(Chunk& chunk, Cutter* cutter) override {
    const Boundaries boundaries(options_, format_, cutter);
    if (start_ > 0) skip_to(std::exchange(start_, 0), boundaries.context());
    Buffer<char>& bytes = chunk.bytes;
    bytes.append(carried_);
    chunk.begin = carried_begin_;
    find_end(options_, boundaries, chunk, origin_, chunk.begin.at + range_size(options_),
             [&](size_t size) { stream_->append_to(bytes, size - std::min(size, bytes.size())); });
    const size_t kept_from = chunk.end.at - std::min(chunk.end.at, boundaries.context());
    carried_.clear();
    carried_.append(view(bytes).substr(kept_from));
    carried_begin_ = {chunk.end.at - kept_from, chunk.end.inside_document};
    origin_ += kept_from;
    const bool goes_on = !chunk.overflows || passes_over_overflow(options_, chunk);
    if (chunk.overflows && goes_on) skip_rest_of_line(boundaries, chunk);
    chunk.raw_size = stream_->take_consumed();
    return goes_on && chunk.end.at < bytes.size();
  }

 private:
  void skip_to(uint64_t offset, size_t context) {
    origin_ = offset - std::min<uint64_t>(offset, context);
    stream_->skip(origin_);
    carried_begin_ = {stream_->append_to(carried_, offset - origin_)};
    stream_->take_consumed();
  }

  void skip_rest_of_line(const Boundaries& boundaries, Chunk& chunk) {
    const auto [dropped, at] = pass_record(boundaries, carried_, carried_begin_.at, [&] {
      return stream_->append_to(carried_, kLongestStep) > 0;
    });
    chunk.passed_over = dropped + at - carried_begin_.at;
    origin_ += dropped;
    carried_begin_ = {at};
  }

  const InputOptions& options_;
  InputFormat format_;
  std::unique_ptr<Stream> stream_;
  uint64_t start_;
  Buffer<char> carried_;  // What the stream gave around and after the last boundary.
  uint64_t origin_ = 0;   // Where that starts in the stream.
  Boundary carried_begin_{0};
};

/// The bytes from `offset` to the end of its record. Counted, they make the input's size the same
/// wherever the chunk was given up.
uint64_t measure_rest(const Boundaries& boundaries, const Chunk::Range& range, uint64_t offset) {
  const size_t lead = std::min<uint64_t>(offset, boundaries.context());
  uint64_t next = offset - lead;
  Buffer<char> bytes;
  const auto [dropped, at] = pass_record(boundaries, bytes, lead, [&] {
    const size_t size = std::min<uint64_t>(kLongestStep, range.limit - next);
    range.source->read_at(next, {bytes.room_for(size), size});
    bytes.resize(bytes.size() + size);
    next += size;
    return size > 0;
  });
  return dropped + at - lead;
}

}  // namespace

std::unique_ptr<Feed> range_feed(const InputOptions& options, SharedSource source, uint64_t offset,
                                 uint64_t limit) {
  return std::make_unique<RangeFeed>(options, std::move(source), offset, limit);
}

std::unique_ptr<Feed> stream_feed(const InputOptions& options, InputFormat format,
                                  std::unique_ptr<Stream> stream, uint64_t offset) {
  return std::make_unique<StreamFeed>(options, format, std::move(stream), offset);
}

void load_range(const InputOptions& options, Chunk& chunk, Cutter* cutter) {
  const Chunk::Range range = std::exchange(chunk.range, {});
  if (range.source == nullptr) return;
  const Boundaries boundaries(options, chunk.format, cutter);
  const size_t lead = std::min<uint64_t>(range.offset, boundaries.context());
  const uint64_t origin = range.offset - lead;
  const auto extend = [&](size_t size) {
    const size_t had = chunk.bytes.size();
    chunk.bytes.resize(std::clamp<uint64_t>(size, had, range.limit - origin));
    range.source->read_at(origin + had, {chunk.bytes.data() + had, chunk.bytes.end()});
  };
  const size_t end = lead + range_size(options);
  const auto begin = range.begins_at_offset
                         ? Boundary{lead}
                         : search(boundaries, chunk.bytes, lead, end, step_of(options), extend);
  if (!begin) return;
  chunk.begin = *begin;
  find_end(options, boundaries, chunk, origin, end, extend);
  if (chunk.overflows && passes_over_overflow(options, chunk))
    chunk.passed_over = measure_rest(boundaries, range, origin + chunk.end.at);
}

}  // namespace tokmill
