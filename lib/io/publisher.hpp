#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "lib/io/file.hpp"
#include "lib/io/file_system.hpp"

namespace tokmill {

/// Writes a set of files that share a prefix under temporary names, and puts them in place so that
/// no failure leaves a set that looks whole and is not. Until then it holds a lock on the prefix,
/// and if it is destroyed first, it removes what it wrote.
class Publisher {
 public:
  static constexpr std::string_view kTemporary = ".tmp";
  static constexpr std::string_view kLock = ".lock";

  /// What a file's presence says. Files arrive in this order, and old ones leave in the opposite.
  enum class Role {
    kScratch,   ///< Never published.
    kData,      ///< Nothing by itself.
    kIndex,     ///< That the data is whole.
    kManifest,  ///< That all the rest is.
  };

  /// Creates the prefix's folder if need be. If another run holds the prefix, it `waits`, or throws
  /// an Error.
  Publisher(FileSystem& file_system, std::string prefix, bool waits = false);
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  ~Publisher();

  const std::string& prefix() const { return prefix_; }

  /// An empty file that will be the prefix plus `suffix`.
  OutputFile& create(std::string_view suffix, Role role);

  /// Has a file of an earlier run removed on publishing, unless it is made anew.
  void retire(std::string_view suffix) { retired_.push_back(prefix_ + std::string(suffix)); }

  /// Syncs and closes the files, which are complete. publish() does it if need be.
  void close_files();
  void publish();

  /// For a signal handler that is about to end the process: removes every publisher's temporaries.
  static void abandon_all() noexcept;

 private:
  struct Entry {
    std::string path;
    Role role;
    std::string temporary;
    std::unique_ptr<OutputFile> file;
  };

  void lock(bool waits);

  FileSystem& file_system_;
  std::string prefix_;
  std::string folder_;
  std::optional<File> lock_;
  std::deque<Entry> entries_;
  std::vector<std::string> retired_;
};

}  // namespace tokmill
