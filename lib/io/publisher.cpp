#include "lib/io/publisher.hpp"

#include <array>
#include <atomic>
#include <cassert>
#include <filesystem>

#include "formats/base/error.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

/// What abandon_all() removes. A signal handler may take no lock, hence the fixed array.
std::array<std::atomic<const char*>, 1024> doomed_paths;
std::atomic<int> checkpoints_held = 0;

void swap_doomed(const char* from, const char* to) {
  for (std::atomic<const char*>& place : doomed_paths) {
    const char* expected = from;
    if (place.compare_exchange_strong(expected, to)) return;
  }
}

std::string temporary_of(const std::string& prefix, std::string_view suffix) {
  std::string path = prefix + std::string(suffix) + std::string(Publisher::kTemporary);
  if (suffix.starts_with('/')) path[prefix.size()] = '.';
  return path;
}

}  // namespace

bool Publisher::abandon_all() noexcept {
  // Backwards, so that a lock outlasts what it guards.
  for (auto place = doomed_paths.rbegin(); place != doomed_paths.rend(); ++place) {
    const char* path = *place;
    if (path != nullptr) try_to_remove(path);
  }
  return checkpoints_held > 0;
}

std::vector<std::string> Publisher::temporaries_of(const std::string& prefix,
                                                   std::span<const std::string> suffixes) {
  const std::string checkpoint = prefix + std::string(kCheckpoint);
  std::vector<std::string> paths{checkpoint, checkpoint + std::string(kTemporary)};
  for (const std::string& suffix : suffixes) paths.push_back(temporary_of(prefix, suffix));
  paths.push_back(prefix + std::string(OutputLock::kSuffix));
  return paths;
}

Publisher::Publisher(std::string prefix, Options options, const RunOptions& run)
    : file_system_(*run.file_system),
      prefix_(std::move(prefix)),
      folder_(std::filesystem::path(prefix_).parent_path()),
      guard_(options.guard ? std::move(options.guard) : [](const std::string&) {}),
      takes_back_(options.takes_back) {
  if (!scheme_of(prefix_).empty()) {
    throw UsageError("{}: only encode and merge write to a URL; name a path on a disk",
                     without_secrets(prefix_));
  }
  if (folder_.empty()) folder_ = ".";
  create_folder(folder_);
  guard_(prefix_ + std::string(OutputLock::kSuffix));
  if (options.resumes) {
    guard_(checkpoint_path_);
    guard_(checkpoint_path_ + std::string(kTemporary));
  }
  lock_.emplace(prefix_, options.waits, run);
  swap_doomed(nullptr, lock_->path().c_str());
  set_has_checkpoint(options.resumes && status_of(checkpoint_path_));
}

Publisher::~Publisher() {
  const bool keeps = has_checkpoint_ && !has_given_up_ && status_of(checkpoint_path_);
  const bool cleans_up = !keeps && lock_->is_held();
  const auto remove = [&](const std::string& path) {
    try {
      if (cleans_up) file_system_.remove(path);
    } catch (const Error&) {
      return;  // The error that brought us here matters more, and the next run reuses the name.
    }
  };
  if (has_checkpoint_) {
    remove(checkpoint_path_);
    remove(checkpoint_path_ + std::string(kTemporary));
    --checkpoints_held;
  }
  for (const Entry& entry : entries_) {
    if (!entry.is_in_place) remove(entry.temporary);
    swap_doomed(entry.temporary.c_str(), nullptr);
  }
  swap_doomed(lock_->path().c_str(), nullptr);
}

Publisher::Entry& Publisher::add_entry(std::string_view suffix, Role role) {
  const std::string path = prefix_ + std::string(suffix);
  const std::string temporary = temporary_of(prefix_, suffix);
  guard_(temporary);
  if (role != Role::kScratch) guard_(path);
  if (const auto old = status_of(path); old && !old->is_regular) {
    throw Error("{}: is {}, so it cannot be an output", path,
                old->is_folder ? "a folder" : "no ordinary file");
  }
  lock_->check_held();
  Entry& entry = entries_.emplace_back(Entry{path, role, temporary, nullptr});
  if (!has_checkpoint_) swap_doomed(nullptr, entry.temporary.c_str());
  return entry;
}

OutputFile& Publisher::open_temporary(Entry& entry) {
  entry.file = file_system_.open(entry.temporary);
  if (!lock_->is_held()) {
    // It may have replaced the new holder's, which must not be published in its stead.
    file_system_.remove(entry.temporary);
    lock_->check_held();
  }
  return *entry.file;
}

/// `to` becomes a new file with the bytes of `from`, or after a failure stays as it was.
void Publisher::copy_whole(const std::string& from, const std::string& to) {
  const std::string staged = checkpoint_path_ + std::string(kTemporary);
  const File source(from);
  file_system_.remove(staged);
  const std::unique_ptr<OutputFile> copy = file_system_.open(staged);
  copy->copy_at(0, source, 0, source.status().size);
  copy->sync();
  file_system_.rename(staged, to);
  file_system_.sync_folder(folder_);
}

// A file that another run may have open is never written to, but replaced by a new one.
OutputFile& Publisher::create(std::string_view suffix, Role role) {
  Entry& entry = add_entry(suffix, role);
  if (status_of(entry.temporary)) file_system_.remove(entry.temporary);
  return open_temporary(entry);
}

OutputFile& Publisher::open(std::string_view suffix, Role role) {
  if (!has_checkpoint_) return create(suffix, role);
  Entry& entry = add_entry(suffix, role);
  if (status_of(entry.temporary)) {
    if (lock_->may_have_rival()) copy_whole(entry.temporary, entry.temporary);
  } else if (takes_back_ && role != Role::kScratch && status_of(entry.path)) {
    // Only the checkpoint's sums can tell it from an older run's file, so it is not moved.
    copy_whole(entry.path, entry.temporary);
  }
  return open_temporary(entry);
}

void Publisher::retire(std::string_view suffix) {
  const std::string path = prefix_ + std::string(suffix);
  guard_(path);
  retired_.push_back(path);
}

void Publisher::drop(std::string_view suffix) {
  retire(suffix);
  keep_back(suffix);
}

const std::string& Publisher::keep_back(std::string_view suffix) {
  const auto entry = std::ranges::find(entries_, prefix_ + std::string(suffix), &Entry::path);
  assert(entry != entries_.end());
  entry->role = Role::kScratch;
  return entry->temporary;
}

void Publisher::remove_leftover(std::string_view suffix) {
  const std::string path = temporary_of(prefix_, suffix);
  guard_(path);
  if (status_of(path)) file_system_.remove(path);
}

void Publisher::set_has_checkpoint(bool has) {
  if (has_checkpoint_ == has) return;
  has_checkpoint_ = has;
  checkpoints_held += has ? 1 : -1;
  for (const Entry& entry : entries_) {
    const char* path = entry.temporary.c_str();
    swap_doomed(has ? path : nullptr, has ? nullptr : path);
  }
}

std::optional<std::string> Publisher::read_checkpoint() const {
  if (!has_checkpoint_) return std::nullopt;
  return std::string(view(read_file(checkpoint_path_)));
}

void Publisher::write_checkpoint(std::string_view text) {
  for (const Entry& entry : entries_) {
    assert(entry.file != nullptr && "no file is closed before the last checkpoint");
    entry.file->sync();
  }
  if (!has_checkpoint_) file_system_.sync_folder(folder_);
  lock_->check_held();
  set_has_checkpoint(true);
  const std::string temporary = checkpoint_path_ + std::string(kTemporary);
  const std::unique_ptr<OutputFile> file = file_system_.open(temporary);
  file->write_at(0, text);
  file->truncate(text.size());
  file->sync();
  file_system_.rename(temporary, checkpoint_path_);
  file_system_.sync_folder(folder_);
}

void Publisher::remove_checkpoint() {
  file_system_.remove(checkpoint_path_ + std::string(kTemporary));
  file_system_.remove(checkpoint_path_);
  set_has_checkpoint(false);
}

void Publisher::start_afresh() {
  lock_->check_held();
  remove_checkpoint();
  for (const Entry& entry : entries_) entry.file->truncate(0);
}

void Publisher::close(Entry& entry) {
  if (entry.file != nullptr && entry.role != Role::kScratch) entry.file->sync();
  entry.file.reset();
}

void Publisher::close_file(const OutputFile& file) {
  const auto entry = std::find_if(entries_.rbegin(), entries_.rend(),
                                  [&](const Entry& each) { return each.file.get() == &file; });
  assert(entry != entries_.rend());
  close(*entry);
}

void Publisher::close_files() { std::for_each(entries_.begin(), entries_.end(), close); }

bool Publisher::has_own_folder() const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return entry.path.starts_with(prefix_ + '/'); });
}

void Publisher::sync_folder_of(const std::string& path) {
  file_system_.sync_folder(path.starts_with(prefix_ + '/') ? prefix_ : folder_);
}

/// The old files must not go unless the new ones can follow.
void Publisher::check_ready() const {
  lock_->check_held();
  for (const Entry& entry : entries_) {
    if (entry.role != Role::kScratch && !status_of(entry.temporary))
      throw Error("{} was removed while it was written; run again", entry.temporary);
  }
}

/// Removes what would make an earlier set look whole.
void Publisher::withdraw_old() {
  // A file system may keep a later change and lose an earlier one, unless a sync parts them.
  const auto remove = [&](const std::string& path) {
    if (!status_of(path)) return;
    file_system_.remove(path);
    sync_folder_of(path);
  };
  for (const Role role : {Role::kManifest, Role::kIndex}) {
    for (const Entry& entry : entries_) {
      if (entry.role == role) remove(entry.path);
    }
  }
  std::for_each(retired_.begin(), retired_.end(), remove);
}

void Publisher::put_in_place() {
  if (has_own_folder()) create_folder(prefix_);
  for (const Role role : {Role::kData, Role::kIndex, Role::kManifest}) {
    lock_->check_held();
    for (Entry& entry : entries_) {
      if (entry.role != role) continue;
      file_system_.rename(entry.temporary, entry.path);
      entry.is_in_place = true;
    }
    if (has_own_folder()) file_system_.sync_folder(prefix_);
    file_system_.sync_folder(folder_);
  }
}

void Publisher::retire_checkpoint() {
  if (!has_checkpoint_) return;
  remove_checkpoint();
  file_system_.sync_folder(folder_);  // The scratch files must not go before it.
}

void Publisher::publish() { publish_together(std::array{this}); }

void Publisher::publish_together(std::span<Publisher* const> publishers) {
  for (Publisher* publisher : publishers) publisher->close_files();
  for (Publisher* publisher : publishers) publisher->check_ready();
  for (Publisher* publisher : publishers) publisher->withdraw_old();
  for (Publisher* publisher : publishers) publisher->put_in_place();
  for (Publisher* publisher : publishers) publisher->retire_checkpoint();
}

}  // namespace tokmill
