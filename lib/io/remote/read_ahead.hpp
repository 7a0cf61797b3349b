#pragma once

#include <deque>
#include <set>
#include <thread>

#include "lib/io/remote/remote_file.hpp"
#include "lib/io/remote/wishes.hpp"
#include "lib/io/source.hpp"
#include "lib/os/mutex.hpp"

namespace tokmill {

/// Fetches remote files before they are read, in bounded memory.
///
/// A *piece* is what one request brings. It is *ahead* until its first byte is read, and *spent*
/// once as many bytes have been read as it has. Helper threads, each with a connection, fetch the
/// earliest wishes while the pieces ahead have room, and in any case what follows a piece that a
/// reader has just begun. A reader that finds no piece fetches one itself. So plans and helpers
/// change only the speed.
class ReadAhead : public std::enable_shared_from_this<ReadAhead> {
 public:
  struct Plan {
    std::shared_ptr<const RemoteFile> file;  ///< It has ranges.
    /// What is going to be read. If that is in the file, as in Parquet's footer, `find_ranges` is
    /// set. Source::will_read() has the last word.
    std::vector<ByteRange> ranges;
    std::function<std::vector<ByteRange>(const SharedSource&)> find_ranges;
  };

  struct Limits {
    size_t helpers = 0;
    uint64_t ahead = 0;  ///< In bytes. Those that are being read may take as much again.
    uint64_t piece = uint64_t{4} << 20;

    static Limits for_threads(unsigned threads);
  };

  /// In reading order.
  ReadAhead(std::vector<Plan> plans, Limits limits);
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// Once all the sources of a file are gone, so is all that was kept of it.
  SharedSource open(size_t file);

 private:
  class Reading;

  struct Piece {
    Spot begin;
    uint64_t size;
    Buffer<char> bytes;
    bool has_arrived = false;  ///< Or has failed.
    std::exception_ptr failure;
    std::atomic<bool> is_unwanted = false;
    std::atomic<size_t> readers = 0;  ///< Threads that use its bytes without the lock.
    uint64_t bytes_read = 0;
    uint64_t last_use = 0;

    uint64_t end() const { return begin.second + size; }
    /// What it counts for. Even a tiny one has to, or all the files of a corpus might be ahead.
    uint64_t weight() const { return std::max<uint64_t>(size, 64 << 10); }
  };
  using SharedPiece = std::shared_ptr<Piece>;

  struct FileState {
    size_t sources = 0;
    bool was_opened = false;
    ByteRange last_unplanned{0, 0};
    std::exception_ptr failure;
  };

  void read_at(size_t file, uint64_t offset, std::span<char> to, bool is_preview);
  SharedPiece obtain(Spot spot, uint64_t wanted, bool is_preview);
  void close(size_t file);
  void will_read(size_t file, std::span<const ByteRange> ranges);
  void help();

  SharedPiece find(Spot spot) const HOLDING(mutex_);
  uint64_t choose_end(Spot spot, uint64_t wanted) HOLDING(mutex_);
  SharedPiece fetch(Spot spot, uint64_t wanted) HOLDING(mutex_);
  void note_reading(const SharedPiece& piece, uint64_t size) HOLDING(mutex_);
  void make_room() HOLDING(mutex_);
  void drop(const SharedPiece& piece) HOLDING(mutex_);
  void set_plan(size_t file, std::span<const ByteRange> ranges) HOLDING(mutex_);
  bool help_once() HOLDING(mutex_);
  void preview(size_t file) HOLDING(mutex_);

  const std::vector<Plan> plans_;
  const Limits limits_;

  Mutex mutex_;
  std::condition_variable arrival_;
  std::condition_variable work_;
  std::vector<FileState> files_ GUARDED_BY(mutex_);
  Wishes planned_ GUARDED_BY(mutex_);
  Wishes wishes_ GUARDED_BY(mutex_);  // Those of them that no piece has had.
  std::set<size_t> to_preview_ GUARDED_BY(mutex_);
  std::deque<Spot> urgent_ GUARDED_BY(mutex_);
  std::map<Spot, SharedPiece> pieces_ GUARDED_BY(mutex_);
  std::vector<SharedPiece> begun_ GUARDED_BY(mutex_);  // Those that are not ahead.
  uint64_t weight_ahead_ GUARDED_BY(mutex_) = 0;
  uint64_t uses_ GUARDED_BY(mutex_) = 0;
  std::vector<Buffer<char>> spare_ GUARDED_BY(mutex_);  // New memory costs a fault for each page.
  bool is_ending_ GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> helpers_;  // Last, so that they end first.
};

/// For a file that is no part of a job's plan, or that has no ranges.
SharedSource remote_source(std::shared_ptr<const RemoteFile> file);

}  // namespace tokmill
