#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "lib/os/file.hpp"

namespace tokmill {

/// A file being written. Calls for separate ranges are safe from several threads.
class OutputFile {
 public:
  virtual ~OutputFile() = default;

  virtual void write_at(uint64_t offset, std::string_view bytes) = 0;
  /// The same, but faster when many threads write at once. It may lengthen the file by more than it
  /// writes, so truncate() must follow in the end.
  virtual void write_among_others(uint64_t offset, std::string_view bytes) {
    write_at(offset, bytes);
  }
  virtual void read_at(uint64_t offset, std::span<char> to) = 0;
  /// Writes `size` bytes of another file, which start at `from` there.
  virtual void copy_at(uint64_t offset, const File& source, uint64_t from, uint64_t size);
  virtual void truncate(uint64_t size) = 0;
  /// Returns once the contents would survive a power cut.
  virtual void sync() = 0;
};

/// The writes, syncs, renames and removals of outputs, so that tests can make each one fail.
/// Failures are Errors.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// Creates the file if need be. What it holds stays.
  virtual std::unique_ptr<OutputFile> open(const std::string& path) = 0;
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// A file that is not there is no failure.
  virtual void remove(const std::string& path) = 0;
  /// Returns once the folder's renames and removals would survive a power cut.
  virtual void sync_folder(const std::string& path) = 0;
};

FileSystem& real_file_system();

}  // namespace tokmill
