#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// The little that tokmill needs of Apache Arrow. Arrow takes longer to load than a small job takes
/// to run, and may not be installed, so it stays behind this interface in a module of its own.
/// Failures are std::exceptions.
namespace tokmill {

/// One column of one row group, read a page at a time. For one thread.
class ParquetColumn {
 public:
  struct Value {
    enum class Kind : uint8_t { kText, kNull, kEmptyList };

    std::string_view text;
    Kind kind;
    bool extends_list;  ///< It is in the same row as the value before.
  };

  virtual ~ParquetColumn() = default;

  /// Replaces the values by the next few, which are valid until the next call. None at the end.
  virtual void read(std::vector<Value>& values) = 0;
};

/// Safe from several threads.
class ParquetTable {
 public:
  virtual ~ParquetTable() = default;

  /// Of the leaf columns, with dots for nesting, and nothing for the levels of a list.
  virtual std::vector<std::string> names() const = 0;
  /// What a column holds, unless that is text or lists of text.
  virtual std::string foreign_type(size_t column) const = 0;
  virtual std::vector<uint64_t> group_rows() const = 0;
  /// Without compression.
  virtual uint64_t size(size_t group, size_t column) const = 0;
  virtual std::unique_ptr<ParquetColumn> open(size_t group, size_t column) const = 0;
};

/// The module's one entry. It reads from a copy of the `descriptor`. The caller owns the result.
extern "C" [[gnu::visibility("default")]] ParquetTable* tokmill_open_parquet(int descriptor);

}  // namespace tokmill
