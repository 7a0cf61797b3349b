#include "lib/io/stream.hpp"

#include "formats/base/error.hpp"
#include "lib/io/codecs.hpp"

namespace tokmill {
namespace {

/// A file with its next bytes in view.
class Source {
 public:
  explicit Source(File file) : file_(std::move(file)) { refill(); }

  void refill() {
    constexpr size_t kChunk = size_t{128} << 10;
    buffer_.resize(kChunk);
    pending = {buffer_.data(), file_.read(buffer_)};
    read_ += pending.size();
  }
  size_t read_directly(std::span<char> to) {
    const size_t size = file_.read(to);
    read_ += size;
    return size;
  }
  uint64_t consumed() const { return read_ - pending.size(); }
  const std::string& name() const { return file_.name(); }

  std::string_view pending;

 private:
  File file_;
  Buffer<char> buffer_;
  uint64_t read_ = 0;
};

class PlainStream final : public Stream {
 public:
  explicit PlainStream(Source source) : source_(std::move(source)) {}

  size_t read(std::span<char> to) override {
    const size_t held = source_.pending.copy(to.data(), to.size());
    source_.pending.remove_prefix(held);
    return held + source_.read_directly(to.subspan(held));
  }
  uint64_t consumed() const override { return source_.consumed(); }

 private:
  Source source_;
};

class CompressedStream final : public Stream {
 public:
  CompressedStream(Source source, const Codec& codec)
      : source_(std::move(source)), codec_name_(codec.name), decoder_(codec.make_decoder()) {}

  size_t read(std::span<char> to) override {
    std::span<char> room = to;
    while (!room.empty()) {
      if (source_.pending.empty()) source_.refill();
      const bool no_input = source_.pending.empty();
      if (no_input && between_frames_) break;
      const size_t room_before = room.size();
      try {
        between_frames_ = decoder_->decode(source_.pending, room);
      } catch (const Error& error) {
        throw Error("{}: the {} data is damaged near byte {}: {}", source_.name(), codec_name_,
                    consumed(), error.what());
      }
      if (no_input && !between_frames_ && room.size() == room_before) {
        throw Error("{}: the {} data is cut short at byte {}; copy or download the file again",
                    source_.name(), codec_name_, consumed());
      }
    }
    return to.size() - room.size();
  }
  uint64_t consumed() const override { return source_.consumed(); }

 private:
  Source source_;
  std::string_view codec_name_;
  std::unique_ptr<Decompressor> decoder_;
  bool between_frames_ = false;
};

/// Some bytes, and then any `rest`.
class PrefixedStream final : public Stream {
 public:
  PrefixedStream(std::string prefix, std::unique_ptr<Stream> rest)
      : prefix_(std::move(prefix)), rest_(std::move(rest)) {}

  size_t read(std::span<char> to) override {
    const size_t held = prefix_.copy(to.data(), to.size(), at_);
    at_ += held;
    return held + (rest_ != nullptr && held < to.size() ? rest_->read(to.subspan(held)) : 0);
  }
  uint64_t consumed() const override { return rest_ != nullptr ? rest_->consumed() : at_; }

 private:
  std::string prefix_;
  size_t at_ = 0;
  std::unique_ptr<Stream> rest_;
};

}  // namespace

size_t Stream::append_to(Buffer<char>& to, size_t size) {
  size = read({to.room_for(size), size});
  to.resize(to.size() + size);
  return size;
}

void Stream::skip(uint64_t size) {
  for (Buffer<char> chunk; size > 0 && append_to(chunk, std::min<uint64_t>(size, 256 << 10)) > 0;
       chunk.clear())
    size -= chunk.size();
}

std::string peek(std::unique_ptr<Stream>& stream, size_t size) {
  Buffer<char> head;
  stream->append_to(head, size);
  stream = std::make_unique<PrefixedStream>(std::string(view(head)), std::move(stream));
  return std::string(view(head));
}

std::unique_ptr<Stream> memory_stream(std::string_view bytes) {
  return std::make_unique<PrefixedStream>(std::string(bytes), nullptr);
}

bool is_compressed(std::string_view head) { return find_codec(head) != nullptr; }

std::unique_ptr<Stream> open_stream(File file) {
  Source source(std::move(file));
  const Codec* codec = find_codec(source.pending);
  if (codec == nullptr) return std::make_unique<PlainStream>(std::move(source));
  return std::make_unique<CompressedStream>(std::move(source), *codec);
}

}  // namespace tokmill
