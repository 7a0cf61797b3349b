#include "lib/os/shared_writer.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "lib/os/limits.hpp"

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

std::chrono::nanoseconds cpu_time_of_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

SharedWriter::SharedWriter(const File& file) : file_(file), is_local_(reserves_on_fault(file)) {}

void SharedWriter::write_at(uint64_t offset, std::string_view bytes) {
  const bool should_map = is_crowded_ && writing_ > 0 && bytes.size() >= kSmallestMapped;
  if (should_map && write_mapped(offset, bytes)) return;
  ++writing_;  // A failure ends the job, so the count need not survive one.
  write_gathered(offset, bytes);
  --writing_;
}

void SharedWriter::write_gathered(uint64_t offset, std::string_view bytes) {
  // Network file systems do take several writes to a file at once.
  const unsigned most_gatherers = is_local_ ? 1 : 4;
  Request own{offset, bytes};
  std::unique_lock lock(mutex_);
  requests_.push_back(&own);
  while (!own.is_done) {
    if (requests_.empty() || gatherers_ == most_gatherers) {
      written_.wait(lock);
      continue;
    }
    std::vector<Request*> taken = std::exchange(requests_, {});
    ++gatherers_;
    lock.unlock();
    const std::chrono::nanoseconds start = cpu_time_of_thread();
    write_requests(taken);
    const std::chrono::nanoseconds work = cpu_time_of_thread() - start;
    lock.lock();
    note_work(work);
    --gatherers_;
    for (Request* request : taken) request->is_done = true;
    written_.notify_all();
  }
  if (own.failure) std::rethrow_exception(own.failure);
}

/// With the mutex.
void SharedWriter::note_work(std::chrono::nanoseconds cpu_time) {
  constexpr std::chrono::milliseconds kPeriod(20);
  period_work_ += cpu_time;
  const auto now = std::chrono::steady_clock::now();
  if (now - period_start_ < kPeriod) return;
  static const bool has_cores_to_spare = default_threads() >= 4;
  is_crowded_ = has_cores_to_spare && 2 * period_work_ > now - period_start_;
  period_start_ = now;
  period_work_ = {};
}

void SharedWriter::write_requests(std::span<Request*> requests) const {
  std::sort(requests.begin(), requests.end(),
            [](const Request* a, const Request* b) { return a->offset < b->offset; });
  const auto has_gap = [](const Request* a, const Request* b) {
    return a->offset + a->bytes.size() != b->offset;
  };
  while (!requests.empty()) {
    const auto last = std::adjacent_find(requests.begin(), requests.end(), has_gap);
    const std::span<Request*> run(requests.begin(), last == requests.end() ? last : last + 1);
    try {
      std::vector<std::string_view> pieces(run.size());
      for (size_t i = 0; i < run.size(); ++i) pieces[i] = run[i]->bytes;
      file_.write_all_at(run.front()->offset, pieces);
    } catch (...) {
      for (Request* request : run) request->failure = std::current_exception();
    }
    requests = requests.subspan(run.size());
  }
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
  const bool reaches =
      is_local_ && fallocate(file_.descriptor(), 0, off_t(start + kWindow - 1), 1) == 0;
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
