#pragma once

#include <mutex>

#include "lib/arrow/table.hpp"
#include "lib/corpus/chunk.hpp"

/// What the feeds of Parquet and Arrow share. `kind` is the format's name, for messages.
namespace tokmill {

/// Loads the module on first use. Throws an Error that says what to install.
const ArrowModule& arrow_module(std::string_view kind, std::string_view action = "reading");

/// Throws a failure of Arrow as what it is: a lack of memory, or damaged data.
[[noreturn]] void throw_arrow_failure(std::string_view kind, std::string_view message);

/// Runs `work`, which calls Arrow.
template <typename Work>
auto with_arrow(std::string_view kind, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw_arrow_failure(kind, error.what());
  }
}

/// A source as Arrow reads it. Arrow would keep only the text of a failure, so this keeps the rest.
class SourceForArrow final : public TableFile {
 public:
  explicit SourceForArrow(SharedSource source) : source_(std::move(source)) {}

  uint64_t size() const override { return source_->size(); }
  bool read_at(uint64_t offset, std::span<char> to) noexcept override;

  /// Runs `work`, and throws any failure to read in place of what that has led to.
  template <typename Work>
  auto guard(Work work) {
    try {
      return work();
    } catch (const Error&) {
      const std::lock_guard lock(mutex_);
      if (failure_) std::rethrow_exception(failure_);
      throw;
    }
  }

 private:
  SharedSource source_;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

/// What is read of a table.
struct ChosenColumns {
  std::vector<size_t> texts;    ///< For each key.
  std::vector<size_t> as_json;  ///< Those of a whole record, or of the fields that are named.
  std::string described;        ///< As Chunk::columns.
};

/// Throws an Error if the column of a key is missing or holds no text.
ChosenColumns choose_columns(const InputOptions& options, const TableSchema& schema);

/// Makes cells of the rows of one row group or record batch.
class RowReader {
 public:
  /// The chosen texts, and then one for those that are JSON, if there are any.
  RowReader(const InputOptions& options, const ChosenColumns& chosen,
            std::vector<std::unique_ptr<TableColumn>> columns);

  /// Adds a cell for any JSON, one for each key, and a line.
  void add_row(Chunk& chunk);
  void skip_row();

 private:
  using Value = TableColumn::Value;

  /// A column with its next value in view.
  struct Cursor {
    std::unique_ptr<TableColumn> column;
    std::vector<Value> values;
    size_t next = 0;

    /// Null at the end.
    const Value* peek();
    /// The first value of the next row. Each is valid until another is taken.
    const Value& take_row();
    /// The next value of the same row, or null.
    const Value* take_item();
  };

  void add_json(Chunk& chunk);
  void add_value(uint8_t column, Chunk& chunk);

  const InputOptions& options_;
  const ChosenColumns& chosen_;
  std::vector<Cursor> cursors_;
};

}  // namespace tokmill
