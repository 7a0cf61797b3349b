#pragma once

#include <string>
#include <vector>

#include "formats/base/buffer.hpp"
#include "lib/os/file.hpp"
#include "lib/os/mutex.hpp"
#include "lib/os/table.hpp"

namespace tokmill {

/// Keeps bytes that are written once and read once, for many threads at the same time. They lie in
/// blocks of one size, first in memory and then in temporary files. A block that has been read is
/// used again, or its room is given back. Each block ends with the number of the next, so no list
/// of them has to be held.
class Shelf {
 public:
  struct Options {
    std::string folder;
    size_t block_size = size_t{64} << 10;
    uint64_t memory = 0;
    unsigned threads = 1;
  };

  /// Some bytes on the shelf.
  struct Tape {
    uint64_t block = 0;  ///< The first.
    uint64_t size = 0;
  };

  /// For one thread.
  class Writer {
   public:
    explicit Writer(Shelf& shelf) : shelf_(shelf) {}

    void append(std::string_view bytes) {
      if (block_.size() + bytes.size() > shelf_.payload()) [[unlikely]]
        bytes = fill_blocks(bytes);
      block_.append(bytes);
    }
    /// Gives all that was appended, and starts anew.
    Tape finish();

   private:
    std::string_view fill_blocks(std::string_view bytes);
    void write_block(std::string_view more, bool is_last);

    Shelf& shelf_;
    Buffer<char> block_;
    Tape tape_;          // Without what is in `block_`.
    uint64_t next_ = 0;  // Where that goes, unless it is the first.
  };

  /// For one thread.
  class Reader {
   public:
    Reader(Shelf& shelf, Tape tape) : shelf_(shelf), tape_(tape) {}

    /// The tape must have that many bytes left.
    void read(std::span<char> to);

   private:
    Shelf& shelf_;
    Tape tape_;
    Buffer<char> block_;
    std::string_view unread_;  // Of that.
  };

  explicit Shelf(Options options);

  /// Moves the first block of a tape that is not empty onto the end of `to`.
  void take_block(Tape& tape, Buffer<char>& to);
  void take_all(Tape tape, Buffer<char>& to) {
    while (tape.size > 0) take_block(tape, to);
  }

 private:
  struct Spot {
    const File& file;
    uint64_t offset;
  };

  size_t payload() const { return options_.block_size - sizeof(uint64_t); }
  uint64_t allocate() NOT_HOLDING(mutex_);
  void free(uint64_t block) NOT_HOLDING(mutex_);
  Spot spot_of(uint64_t block) const;
  size_t take_block(Tape& tape, char* to);

  const Options options_;
  const uint64_t blocks_in_memory_;
  Table<char> memory_;
  // Several, since Linux locks a file for each write. All are made before a block in one is given
  // out, and never change after that.
  std::vector<File> files_;

  Mutex mutex_;
  uint64_t blocks_ GUARDED_BY(mutex_) = 0;
  std::vector<uint64_t> free_ GUARDED_BY(mutex_);
};

}  // namespace tokmill
