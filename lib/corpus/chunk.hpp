#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lib/corpus/boundaries.hpp"
#include "lib/corpus/documents.hpp"
#include "lib/io/source.hpp"

namespace tokmill {

/// A value of a format whose records can only be told apart by reading it from the start.
struct Cell {
  enum class Kind : uint8_t {
    kText,
    kQuoted,   ///< Text in which each quote is doubled.
    kEscaped,  ///< Likewise, or it has a backslash in front, as each backslash has.
    kJson,     ///< A whole record, for every column.
    kFields,   ///< An object of the fields that the options name. The row's other cells follow.
    kList,     ///< As in packed_list.hpp, but not yet known to be UTF-8.
    kBroken,   ///< Its bytes say what is wrong with the record.
    kFatal,    ///< Likewise, and nothing after it can be read.
  };

  Kind kind;
  uint8_t column = 0;
  uint32_t line = 0;  ///< As in TextPart.
  size_t end = 0;     ///< In the chunk's bytes. It begins where the cell before ends.
};

/// A stretch of one input that holds whole records, except where a long document was cut.
struct Chunk {
  size_t input = 0;
  ArchiveMember member;
  InputFormat format = InputFormat::kText;
  bool starts_input = false;  ///< Or its member.
  bool is_ignored_member = false;
  bool transcoded = false;
  uint64_t raw_size = 0;  ///< Its share of the input's size on disk.
  std::vector<Doubt> doubts;
  std::exception_ptr error;  ///< What kept it from being read.

  /// Where its bytes are, until it is loaded.
  struct Range {
    SharedSource source;
    uint64_t offset = 0;
    uint64_t size = 0;
    /// The chunk begins at the first boundary in the range, and runs on to where the next begins or
    /// to here.
    uint64_t limit = 0;
    bool begins_at_offset = false;
  } range;

  // Once loaded:
  Buffer<char> bytes;
  Boundary begin{0};
  Boundary end{0};
  bool overflows = false;    ///< Its last record passes the size limit, and is not all there.
  uint64_t passed_over = 0;  ///< The rest of that record, in bytes.
  /// Where a feed may start so as to go on after this chunk. Nothing within a document.
  std::optional<uint64_t> next_offset;
  FrameRange frames;                ///< Those in whose text that offset counts.
  std::vector<Buffer<char>> spare;  ///< Room for texts that are not in `bytes`.

  // Only for the formats that have cells:
  std::vector<Cell> cells;
  uint64_t lines = 0;
  std::string columns;  ///< For a message: the file's, if the options name any fields.
  std::optional<uint64_t> first_number;  ///< Of its first record in a JSON array.

  /// If set, it is told the size that `bytes` are about to have, as a record runs on. It may wait.
  std::function<void(size_t)> before_growing;

  std::span<char> text() { return {bytes.data() + begin.at, end.at - begin.at}; }

  void will_grow_to(size_t size) const {
    if (before_growing) before_growing(size);
  }

  /// The cell also gets any bytes that were appended since the last.
  void add_cell(Cell cell, std::string_view value) {
    bytes.append(value);
    cell.end = end.at = bytes.size();
    cells.push_back(cell);
  }
  /// Whether its cells make it about `size` bytes of work.
  bool is_full(size_t size) const { return bytes.size() + cells.size() * sizeof(Cell) >= size; }

  /// Keeps only the room, and no callback.
  void clear() {
    bytes.recycle();
    cells.clear();
    *this = {.bytes = std::move(bytes), .cells = std::move(cells)};
  }
};

/// Gives the chunks of an input, or of a part of it, in order. For one thread at a time.
class Feed {
 public:
  virtual ~Feed() = default;

  /// Fills a chunk that has only its input and format set, and returns whether another follows.
  virtual bool next(Chunk& chunk, Cutter* cutter) = 0;
  /// Whether next() only says where the chunk is, and so takes no time.
  virtual bool is_instant() const { return false; }
  /// About what it holds from its first chunk to its last, if that may be much.
  virtual uint64_t memory() const { return 0; }
};

using Feeds = std::vector<std::unique_ptr<Feed>>;

}  // namespace tokmill
