#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/base/error.hpp"
#include "lib/io/output_lock.hpp"

namespace tokmill {

/// Throws a UsageError if `output` is one of the inputs, under any name. Each of those has a `path`
/// and a `status`.
template <typename Inputs>
void refuse_to_overwrite(const Inputs& inputs, const std::string& output) {
  const auto status = status_of(output);
  if (!status) return;
  for (const auto& input : inputs) {
    const bool is_stdin = input.path == "-";
    if (!are_one_file(output, *status, input.path, is_stdin ? status_of_stdin() : input.status))
      continue;
    throw UsageError("the output {} would overwrite the input {}; choose another name", output,
                     is_stdin ? "<stdin>" : input.path);
  }
}

/// Writes a set of files that share a prefix under temporary names, and puts them in place so that
/// no failure leaves a set that looks whole and is not. Until then it holds a lock on the prefix,
/// and if it is destroyed first, it removes what it wrote, unless a later run can resume that.
class Publisher {
 public:
  static constexpr std::string_view kTemporary = ".tmp";
  static constexpr std::string_view kCheckpoint = ".checkpoint";

  /// What a file's presence says.
  enum class Role {
    kScratch,   ///< Never published.
    kData,      ///< Nothing by itself.
    kIndex,     ///< That the data is whole.
    kManifest,  ///< That all the rest is.
  };

  /// Sees every path before it is written or removed, and throws to refuse it.
  using Guard = std::function<void(const std::string& path)>;

  /// The guard for these inputs, which must outlive it.
  template <typename Inputs>
  static Guard sparing(const Inputs& inputs) {
    return [all = std::span(inputs)](const std::string& path) { refuse_to_overwrite(all, path); };
  }

  struct Options {
    Guard guard;
    bool waits = false;    ///< For another run that holds the prefix, which otherwise is an Error.
    bool resumes = false;  ///< PREFIX.checkpoint is its own.
    /// A run that failed while it published has renamed some temporaries. With this, open() looks
    /// for them under their final names.
    bool takes_back = false;
  };

  /// Creates the prefix's folder if need be.
  Publisher(std::string prefix, Options options, const RunOptions& run);
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  ~Publisher();

  const std::string& prefix() const { return prefix_; }
  const std::string& folder() const { return folder_; }

  /// An empty file that will be the prefix plus `suffix`. If that starts with a slash, the prefix
  /// is a folder, and the temporary lies beside it, where no reader of the folder can meet it.
  OutputFile& create(std::string_view suffix, Role role);

  /// The same, but if there is a checkpoint, it holds whatever the earlier run left in it.
  OutputFile& open(std::string_view suffix, Role role);

  /// Has an earlier run's file removed on publishing, unless it is made anew.
  void retire(std::string_view suffix);
  /// The same, and what this run has begun under that name is not published.
  void drop(std::string_view suffix);
  /// What this run has written under that name is not published. Returns where it can be read.
  const std::string& keep_back(std::string_view suffix);
  /// Removes at once the temporary that a killed run may have left for this file.
  void remove_leftover(std::string_view suffix);

  std::optional<std::string> read_checkpoint() const;
  /// Syncs the files, then replaces the checkpoint. From then on they outlast a signal and this
  /// object. It may run beside writes to the files, but beside no other method.
  void write_checkpoint(std::string_view text);
  /// Removes any checkpoint, and empties the files.
  void start_afresh();
  /// No later run could finish the job, so the checkpoint and the files go with this object.
  void give_up() { has_given_up_ = true; }

  /// Syncs and closes one.
  void close_file(const OutputFile& file);
  /// Syncs and closes the files, which are complete. Publishing does it if need be.
  void close_files();

  void publish();
  /// In order, such that no failure leaves a new set beside an old one. Checkpoints go last,
  /// so that such a failure can be resumed like any other.
  static void publish_together(std::span<Publisher* const> publishers);

  /// Every path that a run with these outputs may leave behind if it is killed.
  static std::vector<std::string> temporaries_of(const std::string& prefix,
                                                 std::span<const std::string> suffixes);

  /// For a signal handler that is about to end the process: removes every publisher's lock, and
  /// the temporaries that have no checkpoint. Returns whether any has one.
  static bool abandon_all() noexcept;

 private:
  struct Entry {
    std::string path;
    Role role;
    std::string temporary;
    std::unique_ptr<OutputFile> file;
    bool is_in_place = false;
  };

  static void close(Entry& entry);
  Entry& add_entry(std::string_view suffix, Role role);
  OutputFile& open_temporary(Entry& entry);
  void copy_whole(const std::string& from, const std::string& to);
  void set_has_checkpoint(bool has);
  void remove_checkpoint();
  bool has_own_folder() const;
  void sync_folder_of(const std::string& path);
  void check_ready() const;
  void withdraw_old();
  void put_in_place();
  void retire_checkpoint();

  FileSystem& file_system_;
  std::string prefix_;
  std::string folder_;
  Guard guard_;
  bool takes_back_;
  std::optional<OutputLock> lock_;
  std::deque<Entry> entries_;
  std::vector<std::string> retired_;
  std::string checkpoint_path_ = prefix_ + std::string(kCheckpoint);
  bool has_checkpoint_ = false;
  bool has_given_up_ = false;
};

}  // namespace tokmill
