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
/// and if it is destroyed first, it removes what it wrote, unless a later run can resume that.
class Publisher {
 public:
  static constexpr std::string_view kTemporary = ".tmp";
  static constexpr std::string_view kLock = ".lock";
  static constexpr std::string_view kCheckpoint = ".checkpoint";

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

  /// The same, but it holds whatever an earlier run left in it.
  OutputFile& open(std::string_view suffix, Role role);

  /// Has an earlier run's file removed on publishing, unless it is made anew.
  void retire(std::string_view suffix) { retired_.push_back(prefix_ + std::string(suffix)); }
  /// The same, and what this run has begun under that name is not published.
  void drop(std::string_view suffix);

  std::optional<std::string> read_checkpoint() const;
  /// Syncs the files, then replaces the checkpoint. From then on a signal leaves them in place.
  /// It may run beside writes to the files, but beside no other method.
  void write_checkpoint(std::string_view text);
  /// Removes any checkpoint, and empties the files.
  void start_afresh();
  /// If there is a checkpoint, it and the files will outlast this object.
  void keep_for_resuming() { keeps_ = has_checkpoint_ && status_of(checkpoint_).has_value(); }

  /// Syncs and closes the one that was opened last.
  void close_last();
  /// Syncs and closes the files, which are complete. publish() does it if need be.
  void close_files();
  /// Removes what would make an earlier set look whole. publish() does it if need be.
  void withdraw_old();
  void publish();

  /// For a signal handler that is about to end the process: removes every publisher's lock, and
  /// the temporaries that have no checkpoint.
  static void abandon_all() noexcept;

 private:
  struct Entry {
    std::string path;
    Role role;
    std::string temporary;
    std::unique_ptr<OutputFile> file;
  };

  static void close(Entry& entry);
  void lock(bool waits);
  void set_has_checkpoint(bool has);
  void remove_checkpoint();

  FileSystem& file_system_;
  std::string prefix_;
  std::string folder_;
  std::optional<File> lock_;
  std::deque<Entry> entries_;
  std::vector<std::string> retired_;
  std::string checkpoint_ = prefix_ + std::string(kCheckpoint);
  bool has_checkpoint_ = false;
  bool keeps_ = false;
};

/// Publishes in order, such that no failure leaves a new set beside an old one.
template <typename Publishers>
void publish_together(Publishers& publishers) {
  for (Publisher& publisher : publishers) publisher.close_files();
  for (Publisher& publisher : publishers) publisher.withdraw_old();
  for (Publisher& publisher : publishers) publisher.publish();
}

}  // namespace tokmill
