#include <deque>
#include <thread>

#include "lib/io/remote/remote_file.hpp"
#include "lib/os/mutex.hpp"

namespace tokmill {
namespace {

class DownloadStream final : public Stream {
 public:
  explicit DownloadStream(std::shared_ptr<const RemoteFile> file)
      : file_(std::move(file)), thread_([this] { download(); }) {}
  DownloadStream(const DownloadStream&) = delete;
  DownloadStream& operator=(const DownloadStream&) = delete;
  ~DownloadStream() override {
    const MutexLock lock(mutex_);
    is_unwanted_ = true;
    bell_.notify_all();
  }

  size_t read(std::span<char> to) override {
    size_t size = 0;
    while (size < to.size() && (used_ < current_.size() || take_block())) {
      const size_t some = current_.copy(&to[size], to.size() - size, used_);
      used_ += some;
      size += some;
    }
    consumed_ += size;
    return size;
  }
  uint64_t consumed() const override { return consumed_; }
  Compression compression() const override { return {.memory = kMostAhead}; }

 private:
  static constexpr size_t kMostAhead = size_t{4} << 20;

  void download() noexcept {
    std::exception_ptr failure;
    try {
      file_->fetch(
          0, UINT64_MAX, [this](std::string_view bytes) { add_block(bytes); }, &is_unwanted_);
    } catch (...) {
      failure = std::current_exception();
    }
    const MutexLock lock(mutex_);
    failure_ = failure;
    has_ended_ = true;
    bell_.notify_all();
  }

  void add_block(std::string_view bytes) {
    const MutexLock lock(mutex_);
    while (ahead_ >= kMostAhead && !is_unwanted_) mutex_.wait(bell_);
    if (is_unwanted_) throw Error("it is no longer read");
    blocks_.emplace_back(bytes);
    ahead_ += bytes.size();
    bell_.notify_all();
  }

  /// False at the end.
  bool take_block() {
    const MutexLock lock(mutex_);
    while (blocks_.empty() && !has_ended_) mutex_.wait(bell_);
    if (blocks_.empty() && failure_) std::rethrow_exception(failure_);
    if (blocks_.empty()) return false;
    current_ = std::move(blocks_.front());
    used_ = 0;
    blocks_.pop_front();
    ahead_ -= current_.size();
    bell_.notify_all();
    return true;
  }

  std::shared_ptr<const RemoteFile> file_;
  std::string current_;
  size_t used_ = 0;
  uint64_t consumed_ = 0;

  Mutex mutex_;
  std::condition_variable bell_;
  std::deque<std::string> blocks_ GUARDED_BY(mutex_);
  size_t ahead_ GUARDED_BY(mutex_) = 0;
  bool has_ended_ GUARDED_BY(mutex_) = false;
  std::exception_ptr failure_ GUARDED_BY(mutex_);
  std::atomic<bool> is_unwanted_ = false;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace

std::unique_ptr<Stream> download_stream(std::shared_ptr<const RemoteFile> file) {
  return std::make_unique<DownloadStream>(std::move(file));
}

}  // namespace tokmill
