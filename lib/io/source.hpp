#pragma once

#include <memory>
#include <vector>

#include "lib/io/stream.hpp"

namespace tokmill {

struct ByteRange {
  uint64_t begin;
  uint64_t end;
};

/// The bytes of an input, wherever that is. Safe from several threads.
class Source : public std::enable_shared_from_this<Source> {
 public:
  virtual ~Source() = default;

  /// For messages.
  virtual const std::string& name() const = 0;
  /// These two are not for a pipe.
  virtual uint64_t size() const = 0;
  /// Fills `to`, or throws.
  virtual void read_at(uint64_t offset, std::span<char> to) const = 0;
  /// All of it in order. There may be only one such stream.
  virtual std::unique_ptr<Stream> stream() const = 0;
  /// Says that these bytes, and hardly any others, are going to be read, about in this order.
  virtual void will_read(std::span<const ByteRange> /*ranges*/) const {}
};

using SharedSource = std::shared_ptr<const Source>;

SharedSource file_source(File file);

/// The source's bytes from `begin` to `end`.
std::unique_ptr<Stream> range_stream(SharedSource source, uint64_t begin, uint64_t end);

/// Its contents, decompressed if their magic bytes say so.
std::unique_ptr<Stream> open_stream(const Source& source);

}  // namespace tokmill
