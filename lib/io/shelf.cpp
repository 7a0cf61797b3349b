#include "lib/io/shelf.hpp"

#include <cassert>

#include "formats/base/bytes.hpp"

namespace tokmill {

Shelf::Shelf(Options options)
    : options_(std::move(options)),
      blocks_in_memory_(options_.memory / options_.block_size),
      memory_(blocks_in_memory_ * options_.block_size) {
  assert(options_.block_size > sizeof(uint64_t) && options_.threads > 0);
}

uint64_t Shelf::allocate() {
  constexpr unsigned kMostFiles = 8;
  const MutexLock lock(mutex_);
  if (!free_.empty()) {
    const uint64_t block = free_.back();
    free_.pop_back();
    return block;
  }
  const size_t files = blocks_ < blocks_in_memory_ ? 0 : std::min(options_.threads, kMostFiles);
  while (files_.size() < files) files_.push_back(File::temporary(options_.folder));
  return blocks_++;
}

void Shelf::free(uint64_t block) {
  // To write over a block is faster than to get a new one, but the output may need the room.
  constexpr uint64_t kMostKeptBytes = uint64_t{256} << 20;
  constexpr size_t kMostRemembered = size_t{1} << 20;
  {
    const MutexLock lock(mutex_);
    if (block < blocks_in_memory_ || free_.size() * options_.block_size < kMostKeptBytes)
      return free_.push_back(block);
  }
  const auto [file, offset] = spot_of(block);
  const bool is_given_back = file.discard(offset, options_.block_size);
  const MutexLock lock(mutex_);
  if (!is_given_back && free_.size() < kMostRemembered) free_.push_back(block);
}

Shelf::Spot Shelf::spot_of(uint64_t block) const {
  const uint64_t number = block - blocks_in_memory_;
  return {files_[number % files_.size()], number / files_.size() * options_.block_size};
}

/// Returns its size. It writes the next block's number after that.
size_t Shelf::take_block(Tape& tape, char* to) {
  assert(tape.size > 0);
  const size_t size = std::min<uint64_t>(tape.size, payload());
  const size_t with_link = size + sizeof(uint64_t);
  if (tape.block < blocks_in_memory_) {
    std::memcpy(to, &memory_[tape.block * options_.block_size], with_link);
  } else {
    const auto [file, offset] = spot_of(tape.block);
    file.read_at(offset, {to, with_link});
  }
  free(tape.block);
  tape = {load<uint64_t>(to + size), tape.size - size};
  return size;
}

void Shelf::take_block(Tape& tape, Buffer<char>& to) {
  char* room = to.room_for(std::min<uint64_t>(tape.size, payload()) + sizeof(uint64_t));
  to.set_end(room + take_block(tape, room));
}

void Shelf::Reader::read(std::span<char> to) {
  while (!to.empty()) {
    if (unread_.empty() && to.size() >= shelf_.options_.block_size) {
      to = to.subspan(shelf_.take_block(tape_, to.data()));
      continue;
    }
    if (unread_.empty()) {
      block_.clear();
      shelf_.take_block(tape_, block_);
      unread_ = view(block_);
    }
    const size_t size = unread_.copy(to.data(), to.size());
    unread_.remove_prefix(size);
    to = to.subspan(size);
  }
}

/// Returns the rest, which is not empty and fits in a block.
std::string_view Shelf::Writer::fill_blocks(std::string_view bytes) {
  while (block_.size() + bytes.size() > shelf_.payload()) {
    const size_t room = shelf_.payload() - block_.size();
    write_block(bytes.substr(0, room), false);
    bytes.remove_prefix(room);
  }
  return bytes;
}

/// Of what has been gathered, and `more`.
void Shelf::Writer::write_block(std::string_view more, bool is_last) {
  if (tape_.size == 0) {
    tape_.block = shelf_.allocate();
    next_ = tape_.block;
  }
  const uint64_t block = next_;
  if (!is_last) next_ = shelf_.allocate();
  tape_.size += block_.size() + more.size();
  const std::string_view pieces[] = {view(block_), more, bytes_of_value(next_)};
  if (block < shelf_.blocks_in_memory_) {
    char* to = &shelf_.memory_[block * shelf_.options_.block_size];
    for (const std::string_view piece : pieces) to += piece.copy(to, piece.size());
  } else {
    const auto [file, offset] = shelf_.spot_of(block);
    file.write_all_at(offset, pieces);
  }
  block_.clear();
}

Shelf::Tape Shelf::Writer::finish() {
  if (!block_.empty()) write_block("", true);
  return std::exchange(tape_, {});
}

}  // namespace tokmill
