#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// Of the file or pipe behind the standard input. Blank if that is closed.
FileStatus status_of_stdin();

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
  /// For writing. It is emptied if it is there.
  static File created(const std::string& path);
  /// These two create it if need be.
  static File for_appending(const std::string& path);
  static File for_locking(const std::string& path);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const std::string& name() const { return name_; }
  int descriptor() const { return descriptor_; }
  /// One by which this process can open it again, even if it has no name.
  std::string path_for_reopening() const { return "/proc/self/fd/" + std::to_string(descriptor_); }
  FileStatus status() const;
  /// Of its file system.
  int64_t file_system_magic() const;
  /// Whether the file system is one that is known to serve this machine alone.
  bool is_on_local_disk() const;
  bool is_in_memory() const;
  uint64_t free_space() const;

  /// Fills `to` unless the input ends first, and returns the bytes read.
  size_t read(std::span<char> to);
  /// Fills `to`, or throws.
  void read_at(uint64_t offset, std::span<char> to) const;
  void write_at(uint64_t offset, std::string_view bytes) const;
  /// One after another, in as few calls as may be.
  void write_all_at(uint64_t offset, std::span<const std::string_view> pieces) const;
  /// Frees the room of a range, which then reads as zeros. False if the file system cannot.
  bool discard(uint64_t offset, uint64_t size) const;
  void clear() const;

  enum class Lock { kTaken, kBusy, kUnsupported };
  /// Until the file is closed. It is busy only if this does not wait.
  Lock lock(bool waits) const;

 private:
  File(int descriptor, std::string name) : name_(std::move(name)), descriptor_(descriptor) {}

  std::string name_;
  int descriptor_;
};

/// Calls `visit(bytes)` on a stretch of a File or an OutputFile, in order. All blocks but the last
/// hold whole ids of any type.
template <typename Readable, typename Visit>
void read_in_blocks(Readable& file, uint64_t offset, uint64_t size, Visit visit) {
  Buffer<char> block;
  for (uint64_t at = 0; at < size; at += block.size()) {
    block.resize(std::min<uint64_t>(size - at, 256 << 10));
    file.read_at(offset + at, block);
    visit(view(block));
  }
}

/// Whether two paths with these statuses lead to one file. Some mounts number a file anew now and
/// then, so the paths count too.
bool are_one_file(const std::string& a, const FileStatus& of_a, const std::string& b,
                  const FileStatus& of_b);

/// The names in the prefix's folder that start with it, without the prefix, in byte order.
std::vector<std::string> suffixes_at(const std::string& prefix);

/// The paths that a glob matches, in byte order. One that matches nothing, or that is itself the
/// name of a file, stands for itself.
std::vector<std::string> expand_glob(const std::string& pattern);

/// Without . and .., but with its links.
std::string absolute_path(const std::string& path);

/// TMPDIR, or the system's.
std::string temporary_folder();

/// Creates the folder and any above it that are missing.
void create_folder(const std::string& path);

/// Says nothing of a failure. Safe in a signal handler.
void try_to_remove(const char* path) noexcept;

Buffer<char> read_file(const std::string& path);

/// Up to `size` bytes. Empty unless it is a regular file.
std::string read_head(const std::string& path, size_t size);

}  // namespace tokmill
