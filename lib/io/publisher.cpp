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
std::array<std::atomic<const char*>, 64> doomed_paths;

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
  for (const Entry& entry : entries_) {
    swap_doomed(entry.temporary.c_str(), nullptr);
    try {
      file_system_.remove(entry.temporary);
    } catch (const Error&) {
      continue;  // The error that brought us here matters more, and the next run reuses the name.
    }
  }
  swap_doomed(lock_->name().c_str(), nullptr);
  unlink(lock_->name().c_str());
}

OutputFile& Publisher::create(std::string_view suffix, Role role) {
  const std::string path = prefix_ + std::string(suffix);
  Entry& entry = entries_.emplace_back(Entry{path, role, path + std::string(kTemporary), nullptr});
  swap_doomed(nullptr, entry.temporary.c_str());
  if (const auto old = status_of(entry.path); old && old->is_folder) {
    throw Error("{}: is a folder, so it cannot be an output", entry.path);
  }
  entry.file = file_system_.open(entry.temporary);
  entry.file->truncate(0);
  return *entry.file;
}

void Publisher::close_files() {
  for (Entry& entry : entries_) {
    if (entry.file != nullptr && entry.role != Role::kScratch) entry.file->sync();
    entry.file.reset();
  }
}

void Publisher::publish() {
  const auto for_role = [&](Role role, auto action) {
    for (const Entry& entry : entries_) {
      if (entry.role == role) action(entry);
    }
  };
  close_files();
  for (const Role role : {Role::kManifest, Role::kIndex}) {
    for_role(role, [&](const Entry& entry) { file_system_.remove(entry.path); });
  }
  for (const std::string& path : retired_) file_system_.remove(path);
  // A file system may keep a later change and lose an earlier one, unless a sync parts them.
  file_system_.sync_folder(folder_);
  for (const Role role : {Role::kData, Role::kIndex, Role::kManifest}) {
    for_role(role, [&](const Entry& entry) { file_system_.rename(entry.temporary, entry.path); });
    file_system_.sync_folder(folder_);
  }
}

}  // namespace tokmill
