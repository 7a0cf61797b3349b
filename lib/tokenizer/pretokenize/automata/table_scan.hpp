#pragma once

#include "lib/tokenizer/pretokenize/automata/split_table.hpp"

namespace tokmill {

/// Splits one text by a SplitTable, a block at a time, in linear time.
class TableScan {
 public:
  /// One thread's reusable memory.
  struct Scratch {
    Buffer<char> symbols;
    Buffer<SplitTable::Row> rows;
    Buffer<char> links;
  };

  /// The text is that `span` of `bytes`. It is valid UTF-8, and followed by kPadding bytes.
  TableScan(const SplitTable& table, const char* bytes, Span span, Scratch& scratch)
      : table_(table),
        bytes_(bytes),
        span_(span),
        block_{span.begin, span.begin},
        scratch_(scratch) {}

  /// For a table that drops nothing: writes where the next pieces end, as a Scan does. It must not
  /// be called again after it has written the text's end.
  size_t write_ends(uint32_t* ends);

  /// For any table: appends all the pieces.
  void append_pieces(std::vector<Span>& pieces);

 private:
  void mark_next_block();
  const uint8_t* read_symbols(uint32_t size);
  void find_rows(const uint8_t* symbols, uint32_t size);
  void find_links(uint32_t size, uint64_t last_link);

  const SplitTable& table_;
  const char* bytes_;
  Span span_;
  Span block_;                                   // The bytes whose links are in the scratch.
  uint32_t read_ = 0;                            // How many of those write_ends() has read.
  SplitTable::Row row_ = SplitTable::kFirstRow;  // At the block's end.
  Scratch& scratch_;
};

}  // namespace tokmill
