#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "lib/io/file.hpp"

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

  /// Reads up to `size` bytes onto the end of `to`, and returns how many.
  size_t append_to(Buffer<char>& to, size_t size);
  void skip(uint64_t size);

 private:
  uint64_t taken_ = 0;
};

/// The next bytes, up to `size`. The `stream` is replaced by one that gives them again.
std::string peek(std::unique_ptr<Stream>& stream, size_t size);

std::unique_ptr<Stream> memory_stream(std::string_view bytes);

/// Whether a file that starts with these bytes is compressed. Sixteen are enough to tell.
bool is_compressed(std::string_view head);

/// The file's contents from where it stands, decompressed if their magic bytes say so.
std::unique_ptr<Stream> open_stream(File file);

}  // namespace tokmill
