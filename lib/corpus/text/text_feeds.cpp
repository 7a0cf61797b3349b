#include "lib/corpus/feeds.hpp"

namespace tokmill {
namespace {

constexpr size_t kLongestStep = size_t{16} << 10;

/// Boundaries are sought this many bytes at a time.
size_t step_of(const InputOptions& options) {
  return std::min<size_t>(options.shard_size, kLongestStep);
}

size_t range_size(const InputOptions& options) {
  return options.shard_size / step_of(options) * step_of(options);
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

/// Finds where a shard ends, at or after `from`. Its bytes start at `origin` in the input.
template <typename Extend>
void find_end(const InputOptions& options, const Boundaries& boundaries, Shard& shard,
              uint64_t origin, size_t from, Extend extend) {
  const size_t limit = from + options.max_record + boundaries.context();
  const auto end = search(boundaries, shard.bytes, from, limit, step_of(options), extend);
  shard.end = end.value_or(Boundary{limit - 1});
  shard.overflows = !end;
  if (end && !end->inside_document) shard.next_offset = origin + end->at;
}

class RangeFeed final : public Feed {
 public:
  RangeFeed(const InputOptions& options, File file, uint64_t offset, uint64_t limit)
      : size_(range_size(options)),
        next_{std::make_shared<const File>(std::move(file)), std::min(offset, limit), 0, limit,
              true} {}

  bool next(Shard& shard, Cutter* /*cutter*/) override {
    shard.raw_size = next_.size = std::min(size_, *next_.limit - next_.offset);
    shard.range = next_;
    next_.offset += next_.size;
    next_.begins_at_offset = false;
    return next_.offset < next_.limit;
  }
  bool is_instant() const override { return true; }

 private:
  uint64_t size_;
  Shard::Range next_;
};

class StreamFeed final : public Feed {
 public:
  StreamFeed(const InputOptions& options, InputFormat format, std::unique_ptr<Stream> stream,
             uint64_t offset)
      : options_(options), format_(format), stream_(std::move(stream)), start_(offset) {}

  bool next(Shard& shard, Cutter* cutter) override {
    const Boundaries boundaries(options_, format_, cutter);
    if (start_ > 0) skip_to(std::exchange(start_, 0), boundaries.context());
    Buffer<char>& bytes = shard.bytes;
    bytes.append(carried_);
    shard.begin = carried_begin_;
    find_end(options_, boundaries, shard, origin_, shard.begin.at + range_size(options_),
             [&](size_t size) { stream_->append_to(bytes, size - std::min(size, bytes.size())); });
    const size_t kept_from = shard.end.at - std::min(shard.end.at, boundaries.context());
    carried_.clear();
    carried_.append(view(bytes).substr(kept_from));
    carried_begin_ = {shard.end.at - kept_from, shard.end.inside_document};
    origin_ += kept_from;
    if (shard.overflows && format_ == InputFormat::kJsonl) skip_rest_of_line();
    shard.raw_size = stream_->take_consumed();
    return shard.end.at < bytes.size();
  }

 private:
  void skip_to(uint64_t offset, size_t context) {
    origin_ = offset - std::min<uint64_t>(offset, context);
    stream_->skip(origin_);
    carried_begin_ = {stream_->append_to(carried_, offset - origin_)};
    stream_->take_consumed();
  }

  void skip_rest_of_line() {
    size_t line_feed = view(carried_).find('\n', carried_begin_.at);
    while (line_feed == std::string_view::npos && !carried_.empty()) {
      origin_ += carried_.size();
      carried_.clear();
      stream_->append_to(carried_, kLongestStep);
      line_feed = view(carried_).find('\n');
    }
    carried_begin_ = {carried_.empty() ? 0 : line_feed + 1};
  }

  const InputOptions& options_;
  InputFormat format_;
  std::unique_ptr<Stream> stream_;
  uint64_t start_;
  Buffer<char> carried_;  // What the stream gave around and after the last boundary.
  uint64_t origin_ = 0;   // Where that starts in the stream.
  Boundary carried_begin_{0};
};

}  // namespace

std::unique_ptr<Feed> range_feed(const InputOptions& options, File file, uint64_t offset,
                                 uint64_t limit) {
  return std::make_unique<RangeFeed>(options, std::move(file), offset, limit);
}

std::unique_ptr<Feed> stream_feed(const InputOptions& options, InputFormat format,
                                  std::unique_ptr<Stream> stream, uint64_t offset) {
  return std::make_unique<StreamFeed>(options, format, std::move(stream), offset);
}

void load_range(const InputOptions& options, Shard& shard, Cutter* cutter) {
  const Shard::Range range = std::exchange(shard.range, {});
  if (range.file == nullptr) return;
  if (!range.limit) {
    shard.bytes.resize(range.size);
    return range.file->read_at(range.offset, shard.bytes);
  }
  const Boundaries boundaries(options, shard.format, cutter);
  const size_t lead = std::min<uint64_t>(range.offset, boundaries.context());
  const uint64_t origin = range.offset - lead;
  const auto extend = [&](size_t size) {
    const size_t had = shard.bytes.size();
    shard.bytes.resize(std::clamp<uint64_t>(size, had, *range.limit - origin));
    range.file->read_at(origin + had, {shard.bytes.data() + had, shard.bytes.end()});
  };
  const size_t end = lead + range_size(options);
  const auto begin = range.begins_at_offset
                         ? Boundary{lead}
                         : search(boundaries, shard.bytes, lead, end, step_of(options), extend);
  if (!begin) return;
  shard.begin = *begin;
  find_end(options, boundaries, shard, origin, end, extend);
}

}  // namespace tokmill
