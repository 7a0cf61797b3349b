#include "lib/tokenizer/pretokenize/automata/table_scan.hpp"

#include "formats/base/byte_mask.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/pretokenize/kernels/window_scan.hpp"

namespace tokmill {
namespace {

constexpr uint32_t kMaskBits = 64;

/// The bytes, among up to 64 of `size`, whose top bit is set.
uint64_t top_bits(const char* bytes, uint32_t size) {
  const uint64_t bits = byte_mask(bytes, [](Bytes16 block) { return block >= 0x80; });
  return size < kMaskBits ? bits & ((uint64_t{1} << size) - 1) : bits;
}

}  // namespace

size_t TableScan::write_ends(uint32_t* ends) {
  assert(!table_.drops);
  size_t count = 0;
  while (count < kScanPieces) {
    if (read_ >= block_.size() && block_.end == span_.end) {
      ends[count] = span_.end;
      return count + 1;
    }
    if (read_ >= block_.size()) mark_next_block();
    const uint32_t at = block_.begin + read_;
    uint64_t starts = top_bits(&scratch_.links[read_], block_.size() - read_);
    if (at == span_.begin) starts &= ~uint64_t{1};
    kernels::write_offsets_by_bit(starts, at, ends + count);
    count += size_t(std::popcount(starts));
    read_ += kMaskBits;
  }
  return count;
}

void TableScan::append_pieces(std::vector<Span>& pieces) {
  bool is_dropping = false;
  while (block_.end < span_.end) {
    mark_next_block();
    for (uint32_t at = block_.begin; at < block_.end; ++at) {
      const auto link = uint8_t(scratch_.links[at - block_.begin]);
      if ((link & SplitTable::kDroppedBit) != 0) is_dropping = true;
      if ((link & SplitTable::kStartsBit) != 0) {
        is_dropping = false;
        pieces.push_back({at, at});
      }
      if (!is_dropping) pieces.back().end = at + 1;
    }
  }
}

/// A block ends with the text, or where only one candidate is left. If there is no such place in
/// its second half, it is tried again at twice the size.
void TableScan::mark_next_block() {
  constexpr uint32_t kUsualSize = 2048;
  const SplitTable::Row* cells = table_.cells.data();
  block_.begin = block_.end;
  read_ = 0;
  for (uint64_t wanted = kUsualSize;; wanted *= 2) {
    auto size = uint32_t(std::min<uint64_t>(wanted, span_.end - block_.begin));
    find_rows(read_symbols(size), size);
    const SplitTable::Row* rows = scratch_.rows.data();
    if (block_.begin + size == span_.end)
      return find_links(size, cells[rows[size - 1] + SplitTable::kLastLinkCell]);
    for (; size > wanted / 2; --size) {
      if (cells[rows[size - 1] + SplitTable::kIsSureCell] != 0) return find_links(size, 0);
    }
  }
}

/// A block of ASCII is its own symbols.
const uint8_t* TableScan::read_symbols(uint32_t size) {
  const char* text = bytes_ + block_.begin;
  char* symbols = nullptr;
  for (uint32_t at = 0; at < size; at += kMaskBits) {
    for (uint64_t rest = top_bits(text + at, size - at); rest != 0; rest &= rest - 1) {
      if (symbols == nullptr) {
        scratch_.symbols.recycle();
        scratch_.symbols.append({text, size});
        symbols = scratch_.symbols.data();
      }
      const uint32_t i = at + uint32_t(std::countr_zero(rest));
      const uint32_t after_within =
          utf8::is_continuation(text[i]) ? 0 : 1 + table_.kind_of(utf8::decode(text + i).code);
      symbols[i] = char(SplitTable::kWithinSymbol + after_within);
    }
  }
  return reinterpret_cast<const uint8_t*>(symbols != nullptr ? symbols : text);
}

/// Each step waits for the one before, so the block's quarters run side by side. The later ones
/// start from a wrong row, and are then run again from the right one, until the two runs meet.
void TableScan::find_rows(const uint8_t* symbols, uint32_t size) {
  constexpr size_t kLanes = 4;
  constexpr size_t kShortestLane = 24;
  scratch_.rows.recycle();
  scratch_.rows.resize(size);
  SplitTable::Row* rows = scratch_.rows.data();
  const SplitTable::Row* cells = table_.cells.data();
  const uint8_t* cell_of = table_.cell_of_symbol.data();
  const auto step = [=](size_t row, size_t at) { return cells[row + cell_of[symbols[at]]]; };

  const size_t lane = size >= kLanes * kShortestLane ? size / kLanes : 0;
  SplitTable::Row heads[kLanes] = {row_, row_, row_, row_};
  for (size_t i = 0; i < lane; ++i) {
#pragma GCC unroll 4
    for (size_t k = 0; k < kLanes; ++k) {
      heads[k] = step(heads[k], k * lane + i);
      rows[k * lane + i] = heads[k];
    }
  }
  for (size_t k = 1; k < kLanes; ++k) {
    for (size_t at = k * lane; at < (k + 1) * lane; ++at) {
      const SplitTable::Row right = step(rows[at - 1], at);
      if (right == rows[at]) break;
      rows[at] = right;
    }
  }
  SplitTable::Row row = lane > 0 ? rows[kLanes * lane - 1] : row_;
  for (size_t at = kLanes * lane; at < size; ++at) {
    row = step(row, at);
    rows[at] = row;
  }
}

/// Ends the block after `size` bytes. A link's low bits are the shift that picks the link before.
void TableScan::find_links(uint32_t size, uint64_t last_link) {
  scratch_.links.recycle();
  scratch_.links.resize(size);
  char* links = scratch_.links.data();
  const SplitTable::Row* rows = scratch_.rows.data();
  const SplitTable::Row* cells = table_.cells.data();
  uint64_t link = last_link;
#pragma GCC unroll 4
  for (size_t at = size; at > 0; --at) {
    link = load<uint64_t>(cells + rows[at - 1]) >> (link % 64);
    links[at - 1] = char(link);
  }
  block_.end = block_.begin + size;
  row_ = rows[size - 1];
}

}  // namespace tokmill
