#include "lib/corpus/text/framed_text.hpp"

namespace tokmill {
namespace {

/// Gives a stream up to its border, in constant memory.
class UpToBorder final : public Stream {
 public:
  UpToBorder(const Boundaries& boundaries, std::unique_ptr<Stream> source)
      : boundaries_(boundaries), source_(std::move(source)) {}

  size_t read(std::span<char> to) override {
    size_t size = 0;
    while (size < to.size() && (given_ < cleared_ || !has_border_)) {
      if (given_ == cleared_) search_on();
      const size_t some =
          view(bytes_).substr(0, cleared_).copy(&to[size], to.size() - size, given_);
      given_ += some;
      size += some;
    }
    return size;
  }
  uint64_t consumed() const override { return source_->consumed(); }

  /// What follows the border, once all before it has been read.
  std::unique_ptr<Stream> take_rest() {
    assert(has_border_ && given_ == cleared_);
    const auto source = std::make_shared<std::unique_ptr<Stream>>(std::move(source_));
    return chain(memory_stream(view(bytes_).substr(cleared_)),
                 [source](uint64_t /*size*/) { return std::move(*source); });
  }

 private:
  void search_on() {
    constexpr size_t kStep = 4096;
    // Only so much of what was given has to stay. At the start, as much is passed over.
    const size_t from = boundaries_.context();
    const size_t to = from + kStep;
    given_ = std::min(cleared_, from);
    bytes_.erase_front(cleared_ - given_);
    source_->append_to(bytes_, to + boundaries_.context() - bytes_.size());
    const auto found =
        from < bytes_.size() ? boundaries_.find(view(bytes_), from, to) : std::nullopt;
    has_border_ = found || bytes_.size() <= to;
    cleared_ = found ? found->at : std::min(to, bytes_.size());
  }

  Boundaries boundaries_;
  std::unique_ptr<Stream> source_;
  Buffer<char> bytes_;
  size_t given_ = 0;
  size_t cleared_ = 0;       // The border is not before this.
  bool has_border_ = false;  // The stream's end counts as one.
};

class BetweenBorders final : public Stream {
 public:
  BetweenBorders(FramedText text, FrameRange range)
      : text_(std::move(text)), boundaries_(text_.options, text_.format, nullptr), range_(range) {}

  size_t read(std::span<char> to) override {
    if (stream_ == nullptr) stream_ = open();
    const size_t size = stream_->read(to);
    has_ended_ |= size < to.size();
    return size;
  }
  /// What is read of the next range counts there.
  uint64_t consumed() const override {
    const uint64_t whole = range_.end - range_.begin;
    if (has_ended_) return whole;
    return stream_ != nullptr ? std::min(whole, stream_->consumed()) : 0;
  }

 private:
  std::unique_ptr<Stream> open() {
    const auto open_next = [this](uint64_t own_size) -> std::unique_ptr<Stream> {
      own_size_ = own_size;
      if (range_.end == text_.file_size) return nullptr;
      return std::make_unique<UpToBorder>(boundaries_,
                                          text_.frames->open(range_.end, text_.file_size));
    };
    std::unique_ptr<Stream> stream = chain(text_.frames->open(range_.begin, range_.end), open_next);
    return range_.begin > 0 ? from_border(std::move(stream)) : std::move(stream);
  }

  std::unique_ptr<Stream> from_border(std::unique_ptr<Stream> stream) {
    UpToBorder skipped(boundaries_, std::move(stream));
    char block[4096];
    for (uint64_t size = 0; skipped.read(block) == sizeof block;) {
      size += sizeof block;
      // Then the next range has the same border. To follow a huge record from each range within it
      // would take quadratic time.
      if (own_size_ && size >= *own_size_ + boundaries_.context()) return memory_stream("");
    }
    return skipped.take_rest();
  }

  FramedText text_;
  Boundaries boundaries_;
  FrameRange range_;
  std::optional<uint64_t> own_size_;  // Of the range's frames, once they have been decompressed.
  std::unique_ptr<Stream> stream_;
  bool has_ended_ = false;
};

}  // namespace

std::optional<FramedText> FramedText::of(const InputOptions& options, const SharedSource& source,
                                         const OpenedInput& opened) {
  if (opened.compression.layers != 1 || opened.transcoded ||
      !has_boundaries(options, opened.format))
    return std::nullopt;
  const std::shared_ptr<const Frames> frames = find_frames(source);
  if (frames == nullptr) return std::nullopt;
  return FramedText{options, opened.format, frames, source->size()};
}

std::unique_ptr<Stream> FramedText::open(FrameRange range) const {
  assert(range.begin < range.end && range.end <= file_size);
  return std::make_unique<BetweenBorders>(*this, range);
}

}  // namespace tokmill
