#include "lib/io/shared_writer.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace tokmill {
namespace {

constexpr uint64_t kWindow = uint64_t{64} << 20;
constexpr size_t kSmallestMapped = size_t{32} << 10;
constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older headers lack.

/// Whether a page that was once made writable keeps its room on the disk. Elsewhere a full disk
/// could show as SIGBUS.
bool reserves_on_fault(const File& file) {
  const int64_t magic = file.file_system_magic();
  return magic == TMPFS_MAGIC || magic == EXT4_SUPER_MAGIC || magic == XFS_SUPER_MAGIC;
}

}  // namespace

void SharedWriter::write_at(uint64_t offset, std::string_view bytes) {
  if (writing_ > 0 && bytes.size() >= kSmallestMapped && write_mapped(offset, bytes)) return;
  ++writing_;  // A failure ends the job, so the count need not survive one.
  file_.write_at(offset, bytes);
  --writing_;
}

bool SharedWriter::write_mapped(uint64_t offset, std::string_view bytes) {
  const uint64_t within = offset % kWindow;
  if (!can_map_ || within + bytes.size() > kWindow) return false;
  const std::shared_ptr<char> window = window_at(offset - within);
  if (window == nullptr) return false;
  const size_t lead = within % size_t(getpagesize());
  char* pages = window.get() + within - lead;
  // Unlike a plain fault, this reports a full disk as an error.
  const bool has_room = madvise(pages, lead + bytes.size(), kPopulateWrite) == 0;
  if (!has_room && errno == EINVAL) can_map_ = false;  // Linux is older than 5.14.
  if (has_room) bytes.copy(pages + lead, bytes.size());
  // The pages stay in the file, and leave the process's resident memory.
  madvise(pages, lead + bytes.size(), MADV_DONTNEED);
  return has_room;
}

void SharedWriter::unmap() {
  const std::lock_guard lock(mutex_);
  window_.reset();
}

/// The window only moves on. One that was left lives until its last writer is done.
std::shared_ptr<char> SharedWriter::window_at(uint64_t start) {
  const std::lock_guard lock(mutex_);
  if (window_ != nullptr && start <= window_start_)
    return start == window_start_ ? window_ : nullptr;
  // fallocate() lengthens the file and, unlike ftruncate(), cannot cut off another thread's write.
  const bool reaches = reserves_on_fault(file_) &&
                       fallocate(file_.descriptor(), 0, off_t(start + kWindow - 1), 1) == 0;
  void* memory = reaches ? mmap(nullptr, kWindow, PROT_READ | PROT_WRITE, MAP_SHARED,
                                file_.descriptor(), off_t(start))
                         : MAP_FAILED;
  if (memory == MAP_FAILED) {
    can_map_ = false;
    return nullptr;
  }
  window_start_ = start;
  window_.reset(static_cast<char*>(memory), [](char* mapped) { munmap(mapped, kWindow); });
  return window_;
}

}  // namespace tokmill
