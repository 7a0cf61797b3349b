#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/base/buffer.hpp"

namespace tokmill {

/// Throws an IoError such as "PATH: cannot ACTION: No such file or directory", from errno.
[[noreturn]] void throw_errno(std::string_view path, std::string_view action);

struct FileStatus {
  bool is_regular = false;
  bool is_folder = false;
  uint64_t size = 0;
  uint64_t device = 0;
  uint64_t inode = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;  ///< Unlike the time of modification, no tool can set it back.

  bool same_file(const FileStatus& other) const {
    return device == other.device && inode == other.inode;
  }
};

/// Follows links. Gives nothing, and leaves errno set, if there is no such file to see.
std::optional<FileStatus> status_of(const std::string& path);

/// An open file or pipe. Every failure is an Error with its name. Calls that take an offset are
/// safe from several threads.
class File {
 public:
  /// `flags` are those of open(2).
  File(std::string path, int flags);
  /// For reading. "-" is the standard input.
  explicit File(const std::string& path);
  /// One with no name, which is gone once it is closed, however the process ends.
  static File temporary(const std::string& folder);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  FileStatus status() const;
  /// Of its file system.
  int64_t file_system_magic() const;
  bool is_in_memory() const;
  uint64_t free_space() const;

  /// Fills `to` unless the input ends first, and returns the bytes read.
  size_t read(std::span<char> to);
  /// Fills `to`, or throws.
  void read_at(uint64_t offset, std::span<char> to) const;
  void write_at(uint64_t offset, std::string_view bytes) const;

 private:
  File(int descriptor, std::string name) : name_(std::move(name)), descriptor_(descriptor) {}

  std::string name_;
  int descriptor_;
};

/// Calls `visit(bytes)` on a stretch of a File or an OutputFile, in order. All chunks but the last
/// hold whole ids of any type.
template <typename Readable, typename Visit>
void read_in_chunks(Readable& file, uint64_t offset, uint64_t size, Visit visit) {
  Buffer<char> chunk;
  for (uint64_t at = 0; at < size; at += chunk.size()) {
    chunk.resize(std::min<uint64_t>(size - at, 256 << 10));
    file.read_at(offset + at, chunk);
    visit(view(chunk));
  }
}

/// Without . and .., but with its links.
std::string absolute_path(const std::string& path);

/// TMPDIR, or the system's.
std::string temporary_folder();

/// Creates the folder and any above it that are missing.
void create_folder(const std::string& path);

Buffer<char> read_file(const std::string& path);

}  // namespace tokmill
