#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The little that tokmill needs of Apache Arrow. Arrow takes longer to load than a small job takes
/// to run, and may not be installed, so it stays behind this interface in a module of its own.
/// Failures are std::exceptions.
namespace tokmill {

/// One column of one row group or record batch. For one thread.
class TableColumn {
 public:
  struct Value {
    enum class Kind : uint8_t { kText, kListItem, kNull, kEmptyList };

    std::string_view text;
    Kind kind;
    bool extends_list;  ///< It is in the same row as the value before.
  };

  virtual ~TableColumn() = default;

  /// Replaces the values by the next few, which are valid until the next call. None at the end.
  virtual void read(std::vector<Value>& values) = 0;
};

class TableSchema {
 public:
  virtual ~TableSchema() = default;

  /// Of the leaf columns, with dots for nesting, and nothing for the levels of a list.
  virtual std::vector<std::string> names() const = 0;
  /// What a column holds, unless that is text or lists of text.
  virtual std::string foreign_type(size_t column) const = 0;
};

/// Safe from several threads.
class ParquetTable : public TableSchema {
 public:
  virtual std::vector<uint64_t> group_rows() const = 0;
  /// Without compression.
  virtual uint64_t size(size_t group, size_t column) const = 0;
  /// Where it lies in the file: its first byte, and how many it has.
  virtual std::pair<uint64_t, uint64_t> extent(size_t group, size_t column) const = 0;
  /// It is read a page at a time.
  virtual std::unique_ptr<TableColumn> open(size_t group, size_t column) const = 0;
  /// Gives each row as the text of a JSON object, with the fields that these leaves are in.
  virtual std::unique_ptr<TableColumn> open_as_json(size_t group,
                                                    std::span<const size_t> columns) const = 0;
};

/// The record batches of an Arrow IPC file or stream, in order. For one thread.
class ArrowBatches : public TableSchema {
 public:
  /// Fills the span unless the data ends first, and returns the bytes read. It must not throw.
  using Read = std::function<size_t(std::span<char>)>;

  struct Batch {
    uint64_t rows = 0;
    uint64_t memory = 0;
    std::vector<std::unique_ptr<TableColumn>> columns;  ///< Those selected.
  };

  /// Once, before the first batch. If any are wanted `as_json`, a batch has one more column, as
  /// ParquetTable::open_as_json() gives it.
  virtual void select(std::span<const size_t> texts, std::span<const size_t> as_json) = 0;
  /// Nothing at the end. A stream has then been read up to its end marker, and no further.
  virtual std::optional<Batch> next() = 0;
};

/// Some rows of a column whose values are lists of integers.
struct ListColumn {
  std::string_view name;
  size_t value_size;                 ///< 1 or 4. They have a sign.
  std::span<const int32_t> offsets;  ///< In values: 0, and then where each row ends.
  const void* values;
};

/// Writes an Arrow stream or a Parquet file. For one thread.
class TableWriter {
 public:
  /// Gets the file's bytes in order. It must not throw.
  using Write = std::function<void(std::string_view)>;

  virtual ~TableWriter() = default;

  /// The first call, which may have no rows, sets the schema.
  virtual void write(std::span<const ListColumn> columns) = 0;
  virtual void close() = 0;
};

/// The bytes of a table's file. Safe from several threads.
class TableFile {
 public:
  virtual ~TableFile() = default;

  virtual uint64_t size() const = 0;
  /// Fills `to`, or returns false.
  virtual bool read_at(uint64_t offset, std::span<char> to) noexcept = 0;
};

struct ArrowModule {
  std::unique_ptr<ParquetTable> (*open_parquet)(std::shared_ptr<TableFile> file);
  std::unique_ptr<ArrowBatches> (*open_file)(std::shared_ptr<TableFile> file);
  std::unique_ptr<ArrowBatches> (*open_stream)(ArrowBatches::Read read);
  std::unique_ptr<TableWriter> (*create_stream)(TableWriter::Write write);
  std::unique_ptr<TableWriter> (*create_parquet)(TableWriter::Write write);
};

/// The module's one entry.
extern "C" [[gnu::visibility("default")]] const ArrowModule* tokmill_arrow_module();

}  // namespace tokmill
