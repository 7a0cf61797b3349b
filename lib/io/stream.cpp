#include "lib/io/stream.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

class CompressedStream final : public Stream {
 public:
  CompressedStream(std::unique_ptr<Stream> source, std::string name, const Codec& codec,
                   uint64_t origin)
      : source_(std::move(source)),
        name_(std::move(name)),
        codec_name_(codec.name),
        decoder_(codec.make_decoder()),
        read_(origin) {}

  size_t read(std::span<char> to) override {
    std::span<char> room = to;
    while (!room.empty()) {
      if (pending_.empty()) refill();
      const bool no_input = pending_.empty();
      if (no_input && between_frames_) break;
      const size_t room_before = room.size();
      try {
        between_frames_ = decoder_->decode(pending_, room);
      } catch (const Error& error) {
        throw Error("{}: the {} data is damaged near byte {}: {}", name_, codec_name_,
                    read_ - pending_.size(), error.what());
      }
      if (no_input && !between_frames_ && room.size() == room_before) {
        throw Error("{}: the {} data is cut short at byte {}; copy or download the file again",
                    name_, codec_name_, read_);
      }
    }
    return to.size() - room.size();
  }
  uint64_t consumed() const override { return source_->consumed(); }
  Compression compression() const override {
    const Compression outer = source_->compression();
    return {outer.layers + 1, outer.memory + decoder_->memory()};
  }

 private:
  void refill() {
    constexpr size_t kBlock = size_t{128} << 10;
    buffer_.clear();
    read_ += source_->append_to(buffer_, kBlock);
    pending_ = view(buffer_);
  }

  std::unique_ptr<Stream> source_;
  std::string name_;
  std::string_view codec_name_;
  std::unique_ptr<Decompressor> decoder_;
  Buffer<char> buffer_;
  std::string_view pending_;  // The part of the buffer that is still to be decoded.
  uint64_t read_;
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
  Compression compression() const override {
    return rest_ != nullptr ? rest_->compression() : Compression();
  }

 private:
  std::string prefix_;
  size_t at_ = 0;
  std::unique_ptr<Stream> rest_;
};

class ChainedStream final : public Stream {
 public:
  using OpenRest = std::function<std::unique_ptr<Stream>(uint64_t)>;

  ChainedStream(std::unique_ptr<Stream> first, OpenRest open_rest)
      : current_(std::move(first)), open_rest_(std::move(open_rest)) {}

  size_t read(std::span<char> to) override {
    if (current_ == nullptr) return 0;
    const size_t size = current_->read(to);
    given_ += size;
    if (size == to.size() || !open_rest_) return size;
    consumed_before_ = current_->consumed();
    current_.reset();  // Two decoders need not be in memory at once.
    current_ = open_rest_(given_);
    open_rest_ = nullptr;
    return size + read(to.subspan(size));
  }
  uint64_t consumed() const override {
    return consumed_before_ + (current_ != nullptr ? current_->consumed() : 0);
  }

 private:
  std::unique_ptr<Stream> current_;
  OpenRest open_rest_;
  uint64_t given_ = 0;
  uint64_t consumed_before_ = 0;
};

}  // namespace

size_t Stream::append_to(Buffer<char>& to, size_t size) {
  size = read({to.room_for(size), size});
  to.resize(to.size() + size);
  return size;
}

void Stream::skip(uint64_t size) {
  for (Buffer<char> block; size > 0 && append_to(block, std::min<uint64_t>(size, 256 << 10)) > 0;
       block.clear())
    size -= block.size();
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

std::unique_ptr<Stream> chain(std::unique_ptr<Stream> first,
                              std::function<std::unique_ptr<Stream>(uint64_t)> open_rest) {
  return std::make_unique<ChainedStream>(std::move(first), std::move(open_rest));
}

std::unique_ptr<Stream> decompress_as(const Codec& codec, std::unique_ptr<Stream> stream,
                                      const std::string& name, uint64_t origin) {
  return std::make_unique<CompressedStream>(std::move(stream), name, codec, origin);
}

bool is_compressed(std::string_view head) { return find_codec(head) != nullptr; }

std::unique_ptr<Stream> decompress(std::unique_ptr<Stream> stream, const std::string& name) {
  constexpr size_t kHead = 4096;
  constexpr int kMostLayers = 4;  // A file can be made to inflate to itself.
  for (int layers = 0;; ++layers) {
    const Codec* codec = find_codec(peek(stream, kHead));
    if (codec == nullptr) return stream;
    if (layers == kMostLayers)
      throw Error("{}: it is compressed more than {} times; decompress it", name, kMostLayers);
    stream = decompress_as(*codec, std::move(stream), name, 0);
  }
}

File spool(Stream& stream) {
  constexpr size_t kBlock = size_t{256} << 10;
  File file = File::temporary(temporary_folder());
  Buffer<char> block;
  for (uint64_t size = 0; stream.append_to(block, kBlock) > 0; block.clear()) {
    file.write_at(size, view(block));
    size += block.size();
  }
  return file;
}

}  // namespace tokmill
