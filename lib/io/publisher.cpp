#include "lib/io/publisher.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "formats/base/error.hpp"

namespace tokmill {

Publisher::Publisher(FileSystem& file_system, std::string prefix)
    : file_system_(file_system),
      prefix_(std::move(prefix)),
      folder_(std::filesystem::path(prefix_).parent_path()) {
  if (folder_.empty()) folder_ = ".";
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error) throw Error("{}: cannot create the folder: {}", folder_, error.message());
  lock();
}

void Publisher::lock() {
  const std::string path = prefix_ + std::string(kLock);
  while (!lock_) {
    File file(path, O_RDWR | O_CREAT | O_NOFOLLOW);
    // Any other failure means a file system without locks, which should not stop the job.
    if (flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw Error("{}: another run is writing this output; wait for it or choose another", prefix_);
    }
    // The run that held it may have removed the file in the meantime.
    const auto named = status_of(path);
    if (named && named->same_file(file.status())) lock_.emplace(std::move(file));
  }
}

Publisher::~Publisher() {
  for (const Entry& entry : entries_) {
    try {
      file_system_.remove(entry.temporary());
    } catch (const Error&) {
      continue;  // The error that brought us here matters more, and the next run reuses the name.
    }
  }
  unlink(lock_->name().c_str());
}

OutputFile& Publisher::create(std::string_view suffix, Role role) {
  Entry& entry = entries_.emplace_back(Entry{prefix_ + std::string(suffix), role, nullptr});
  if (const auto old = status_of(entry.path); old && old->is_folder) {
    throw Error("{}: is a folder, so it cannot be an output", entry.path);
  }
  entry.file = file_system_.open(entry.temporary());
  entry.file->truncate(0);
  return *entry.file;
}

void Publisher::publish() {
  const auto for_role = [&](Role role, auto action) {
    for (const Entry& entry : entries_) {
      if (entry.role == role) action(entry);
    }
  };
  for (const Entry& entry : entries_) {
    if (entry.role != Role::kScratch) entry.file->sync();
  }
  for (const Role role : {Role::kManifest, Role::kIndex}) {
    for_role(role, [&](const Entry& entry) { file_system_.remove(entry.path); });
  }
  for (const std::string& path : retired_) file_system_.remove(path);
  // A file system may keep a later change and lose an earlier one, unless a sync parts them.
  file_system_.sync_folder(folder_);
  for (const Role role : {Role::kData, Role::kIndex, Role::kManifest}) {
    for_role(role, [&](const Entry& entry) { file_system_.rename(entry.temporary(), entry.path); });
    file_system_.sync_folder(folder_);
  }
}

}  // namespace tokmill
