#include "lib/corpus/shards.hpp"

namespace tokmill {
namespace {

constexpr size_t kLongestStep = size_t{16} << 10;
constexpr size_t kHeadSize = 4096;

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

/// Finds where a shard ends, at or after `from`.
template <typename Extend>
void find_end(Shard& shard, const Boundaries& boundaries, size_t from, size_t step,
              uint64_t max_record, Extend extend) {
  const size_t limit = from + max_record + boundaries.context();
  const auto end = search(boundaries, shard.bytes, from, limit, step, extend);
  shard.end = end.value_or(Boundary{limit - 1});
  shard.overflows = !end;
}

}  // namespace

ShardSource::ShardSource(const InputOptions& options, std::span<const Input> inputs)
    : options_(options),
      inputs_(inputs),
      step_(std::min<size_t>(options.shard_size, kLongestStep)),
      size_(options.shard_size / step_ * step_) {}

void ShardSource::open_input() {
  const Input& input = inputs_[input_];
  File file(input.path);
  offset_ = 0;
  carried_begin_ = {0};
  carried_.resize(std::min<uint64_t>(input.status.size, kHeadSize));
  // Files of /proc and the like claim to be empty, and have to be read to know.
  const bool seeks = input.status.is_regular && input.status.size > 0;
  if (seeks) file.read_at(0, carried_);
  check_not_stub(input, view(carried_));
  if (seeks && !is_compressed(view(carried_))) {
    file_ = std::make_shared<const File>(std::move(file));
  } else {
    stream_ = open_stream(std::move(file));
    carried_.resize(kHeadSize);
    carried_.resize(stream_->read(carried_));
  }
  format_ = detect_format(options_, input, view(carried_));
}

bool ShardSource::next(Shard& shard, Cutter* cutter) {
  shard.starts_input = file_ == nullptr && stream_ == nullptr;
  if (shard.starts_input) {
    if (input_ == inputs_.size()) return false;
    open_input();
  }
  shard.input = input_;
  shard.format = format_;
  shard.offset = offset_;
  shard.file = file_;
  shard.bytes.recycle();
  shard.spare.clear();
  if (stream_ != nullptr) {
    read_stream(shard, cutter);
  } else {
    const uint64_t file_size = inputs_[input_].status.size;
    offset_ = std::min(offset_ + size_, file_size);
    if (offset_ == file_size) file_.reset();
  }
  shard.raw_size = offset_ - shard.offset;
  if (file_ == nullptr && stream_ == nullptr) ++input_;
  return true;
}

void ShardSource::read_stream(Shard& shard, Cutter* cutter) {
  const Boundaries boundaries(options_, format_, cutter);
  Buffer<char>& bytes = shard.bytes;
  bytes.append(carried_);
  shard.begin = carried_begin_;
  find_end(shard, boundaries, shard.begin.at + size_, step_, options_.max_record, [&](size_t size) {
    const size_t wanted = size - std::min(size, bytes.size());
    bytes.resize(bytes.size() + stream_->read({bytes.room_for(wanted), wanted}));
  });
  offset_ = stream_->consumed();
  const size_t kept_from = shard.end.at - std::min(shard.end.at, boundaries.context());
  carried_.clear();
  carried_.append(view(bytes).substr(kept_from));
  carried_begin_ = {shard.end.at - kept_from, shard.end.inside_document};
  if (shard.end.at == bytes.size()) {
    stream_.reset();
  } else if (shard.overflows && format_ == InputFormat::kJsonl) {
    skip_rest_of_line();
  }
}

void ShardSource::skip_rest_of_line() {
  size_t line_feed = view(carried_).find('\n', carried_begin_.at);
  while (line_feed == std::string_view::npos && !carried_.empty()) {
    carried_.resize(kLongestStep);
    carried_.resize(stream_->read(carried_));
    line_feed = view(carried_).find('\n');
  }
  carried_begin_ = {carried_.empty() ? 0 : line_feed + 1};
}

void ShardSource::load(Shard& shard, Cutter* cutter) const {
  if (shard.file == nullptr) return;
  const Boundaries boundaries(options_, shard.format, cutter);
  const size_t lead = std::min<uint64_t>(shard.offset, boundaries.context());
  const uint64_t origin = shard.offset - lead;
  const uint64_t available = inputs_[shard.input].status.size - origin;
  const auto extend = [&](size_t size) {
    const size_t had = shard.bytes.size();
    shard.bytes.resize(std::clamp<uint64_t>(size, had, available));
    shard.file->read_at(origin + had, {shard.bytes.data() + had, shard.bytes.end()});
  };
  const auto begin = shard.starts_input
                         ? Boundary{0}
                         : search(boundaries, shard.bytes, lead, lead + size_, step_, extend);
  shard.begin = shard.end = begin.value_or(Boundary{0});
  shard.overflows = false;
  if (begin) find_end(shard, boundaries, lead + size_, step_, options_.max_record, extend);
  shard.file.reset();
}

}  // namespace tokmill
