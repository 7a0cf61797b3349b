#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "lib/io/stream.hpp"

struct archive;

namespace tokmill {

/// Whether a tar archive starts with these bytes, of which it takes 512 to tell.
bool is_tar(std::string_view head);

/// The entries of a tar archive in their order, by libarchive, which is loaded on first use.
/// Archives that were joined are read as one.
class TarReader {
 public:
  struct Entry {
    enum class Kind { kFile, kFolder, kLink, kSpecial };

    std::string path;
    Kind kind;
    uint64_t size;
  };

  /// The `name` is for errors.
  TarReader(std::unique_ptr<Stream> stream, std::string name);
  TarReader(const TarReader&) = delete;
  TarReader& operator=(const TarReader&) = delete;

  /// Nothing at the end. Throws an Error if the archive is damaged or lacks its end marker.
  std::optional<Entry> next();
  /// The bytes of the last entry. They can be read until the next is asked for.
  std::unique_ptr<Stream> contents();
  /// As Stream::consumed().
  uint64_t consumed() const { return stream_->consumed(); }

 private:
  class Contents;

  static ssize_t supply(archive* reader, void* self, const void** bytes) noexcept;
  [[noreturn]] void fail() const;

  std::unique_ptr<Stream> stream_;
  std::string name_;
  Buffer<char> block_;
  bool has_ended_ = false;      // libarchive has asked for more than there is.
  std::exception_ptr failure_;  // Of the stream. It must not unwind through C.
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace tokmill
