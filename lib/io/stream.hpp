#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "lib/io/codecs.hpp"
#include "lib/os/file.hpp"

namespace tokmill {

/// Bytes that can only be read in order.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Fills `to` unless the data ends first, and returns the bytes read. Data that is damaged or
  /// cut short is an Error.
  virtual size_t read(std::span<char> to) = 0;

  /// How much of the underlying file has been read.
  virtual uint64_t consumed() const = 0;
  /// The same since the last call.
  uint64_t take_consumed() { return consumed() - std::exchange(taken_, consumed()); }

  struct Compression {
    int layers = 0;
    uint64_t memory = 0;  ///< About what their decoders take, once some has been read.
  };
  virtual Compression compression() const { return {}; }

  /// Reads up to `size` bytes onto the end of `to`, and returns how many.
  size_t append_to(Buffer<char>& to, size_t size);
  void skip(uint64_t size);

 private:
  uint64_t taken_ = 0;
};

/// The next bytes, up to `size`. The `stream` is replaced by one that gives them again.
std::string peek(std::unique_ptr<Stream>& stream, size_t size);

std::unique_ptr<Stream> memory_stream(std::string_view bytes);

/// The first stream, and then the one that `open_rest(size_of_first)` gives, which may be null.
std::unique_ptr<Stream> chain(std::unique_ptr<Stream> first,
                              std::function<std::unique_ptr<Stream>(uint64_t)> open_rest);

/// Whether a file that starts with these bytes is compressed.
bool is_compressed(std::string_view head);

/// The stream, decompressed for as long as its magic bytes say so. The `name` is for errors.
std::unique_ptr<Stream> decompress(std::unique_ptr<Stream> stream, const std::string& name);

/// One layer of that, for a stream that starts at byte `origin` of the file.
std::unique_ptr<Stream> decompress_as(const Codec& codec, std::unique_ptr<Stream> stream,
                                      const std::string& name, uint64_t origin);

/// The rest of the stream in a temporary file, for a format that has to seek.
File spool(Stream& stream);

}  // namespace tokmill
