#include "lib/io/publisher.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

/// What abandon_all() removes. A signal handler may take no lock, hence the fixed array.
std::array<std::atomic<const char*>, 1024> doomed_paths;

void swap_doomed(const char* from, const char* to) {
  for (std::atomic<const char*>& place : doomed_paths) {
    const char* expected = from;
    if (place.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

void Publisher::abandon_all() noexcept {
  // Backwards, so that a lock outlasts what it guards.
  for (auto place = doomed_paths.rbegin(); place != doomed_paths.rend(); ++place) {
    if (const char* path = *place) unlink(path);
  }
}

Publisher::Publisher(FileSystem& file_system, std::string prefix, bool waits)
    : file_system_(file_system),
      prefix_(std::move(prefix)),
      folder_(std::filesystem::path(prefix_).parent_path()) {
  if (folder_.empty()) folder_ = ".";
  create_folder(folder_);
  lock(waits);
  swap_doomed(nullptr, lock_->name().c_str());
  has_checkpoint_ = status_of(checkpoint_).has_value();
}

void Publisher::lock(bool waits) {
  const std::string path = prefix_ + std::string(kLock);
  while (!lock_) {
    File file(path, O_RDWR | O_CREAT | O_NOFOLLOW);
    // Any other failure means a file system without locks, which should not stop the job.
    if (flock(file.descriptor(), LOCK_EX | (waits ? 0 : LOCK_NB)) != 0 && errno == EWOULDBLOCK) {
      throw Error("{}: another run is writing this output; wait for it or choose another", prefix_);
    }
    // The run that held it may have removed the file in the meantime.
    const auto named = status_of(path);
    if (named && named->same_file(file.status())) lock_.emplace(std::move(file));
  }
}

Publisher::~Publisher() {
  const auto remove = [&](const std::string& path) {
    try {
      if (!keeps_) file_system_.remove(path);
    } catch (const Error&) {
      return;  // The error that brought us here matters more, and the next run reuses the name.
    }
  };
  if (has_checkpoint_) {
    remove(checkpoint_);
    remove(checkpoint_ + std::string(kTemporary));
  }
  for (const Entry& entry : entries_) {
    remove(entry.temporary);
    swap_doomed(entry.temporary.c_str(), nullptr);
  }
  swap_doomed(lock_->name().c_str(), nullptr);
  unlink(lock_->name().c_str());
}

OutputFile& Publisher::open(std::string_view suffix, Role role) {
  const std::string path = prefix_ + std::string(suffix);
  Entry& entry = entries_.emplace_back(Entry{path, role, path + std::string(kTemporary), nullptr});
  if (!has_checkpoint_) swap_doomed(nullptr, entry.temporary.c_str());
  if (const auto old = status_of(entry.path); old && !old->is_regular) {
    throw Error("{}: is {}, so it cannot be an output", entry.path,
                old->is_folder ? "a folder" : "no ordinary file");
  }
  entry.file = file_system_.open(entry.temporary);
  return *entry.file;
}

OutputFile& Publisher::create(std::string_view suffix, Role role) {
  OutputFile& file = open(suffix, role);
  file.truncate(0);
  return file;
}

void Publisher::drop(std::string_view suffix) {
  retire(suffix);
  for (Entry& entry : entries_) {
    if (entry.path == retired_.back()) entry.role = Role::kScratch;
  }
}

void Publisher::set_has_checkpoint(bool has) {
  if (std::exchange(has_checkpoint_, has) == has) return;
  for (const Entry& entry : entries_) {
    const char* path = entry.temporary.c_str();
    swap_doomed(has ? path : nullptr, has ? nullptr : path);
  }
}

std::optional<std::string> Publisher::read_checkpoint() const {
  if (!has_checkpoint_) return std::nullopt;
  return std::string(view(read_file(checkpoint_)));
}

void Publisher::write_checkpoint(std::string_view text) {
  for (const Entry& entry : entries_) entry.file->sync();
  if (!has_checkpoint_) file_system_.sync_folder(folder_);
  set_has_checkpoint(true);
  const std::string temporary = checkpoint_ + std::string(kTemporary);
  const std::unique_ptr<OutputFile> file = file_system_.open(temporary);
  file->write_at(0, text);
  file->truncate(text.size());
  file->sync();
  file_system_.rename(temporary, checkpoint_);
  file_system_.sync_folder(folder_);
}

void Publisher::remove_checkpoint() {
  file_system_.remove(checkpoint_);
  file_system_.remove(checkpoint_ + std::string(kTemporary));
  set_has_checkpoint(false);
}

void Publisher::start_afresh() {
  remove_checkpoint();
  for (const Entry& entry : entries_) entry.file->truncate(0);
}

void Publisher::close(Entry& entry) {
  if (entry.file != nullptr && entry.role != Role::kScratch) entry.file->sync();
  entry.file.reset();
}

void Publisher::close_last() { close(entries_.back()); }
void Publisher::close_files() { std::for_each(entries_.begin(), entries_.end(), close); }

void Publisher::withdraw_old() {
  // A file system may keep a later change and lose an earlier one, unless a sync parts them.
  const auto remove = [&](const std::string& path) {
    if (!status_of(path)) return;
    file_system_.remove(path);
    file_system_.sync_folder(folder_);
  };
  for (const Role role : {Role::kManifest, Role::kIndex}) {
    for (const Entry& entry : entries_) {
      if (entry.role == role) remove(entry.path);
    }
  }
  std::for_each(retired_.begin(), retired_.end(), remove);
}

void Publisher::publish() {
  close_files();
  if (has_checkpoint_) remove_checkpoint();
  withdraw_old();
  for (const Role role : {Role::kData, Role::kIndex, Role::kManifest}) {
    for (const Entry& entry : entries_) {
      if (entry.role == role) file_system_.rename(entry.temporary, entry.path);
    }
    file_system_.sync_folder(folder_);
  }
}

}  // namespace tokmill
