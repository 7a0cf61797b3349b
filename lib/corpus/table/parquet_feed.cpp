#include <dlfcn.h>

#include <filesystem>

#include "formats/base/error.hpp"
#include "lib/corpus/columns.hpp"
#include "lib/corpus/feeds.hpp"
#include "lib/parquet/table.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

using Value = ParquetColumn::Value;

decltype(&tokmill_open_parquet) load_module() {
  std::string cause =
      "this build lacks it; run scripts/quickstart, which fetches it, or install Arrow's "
      "libparquet-dev and build again";
  std::error_code ignored;
  const fs::path program = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  // In a build folder, and once installed.
  for (const fs::path& folder : {program, program.parent_path() / "lib/tokmill"}) {
    const fs::path path = folder / "libtokmill_parquet.so";
    if (!status_of(path)) continue;
    if (void* module = dlopen(path.c_str(), RTLD_LAZY))
      return reinterpret_cast<decltype(&tokmill_open_parquet)>(
          dlsym(module, "tokmill_open_parquet"));
    cause = fmt::format(
        "it cannot be loaded ({}); install that version, which for the Python package is: pip "
        "install 'tokmill[parquet]'",
        dlerror());
  }
  throw Error("reading Parquet needs Apache Arrow, and {}", cause);
}

/// Runs `work`, which calls Arrow, and makes its failure an Error.
template <typename Work>
auto with_arrow(Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw Error("the Parquet data is damaged or cut short: {}", error.what());
  }
}

struct Source {
  std::string name;
  std::unique_ptr<ParquetTable> table;
  std::vector<size_t> columns;  // For each key.
  double bytes_per_row = 0;
};

/// A column with its next value in view.
class Cursor {
 public:
  explicit Cursor(std::unique_ptr<ParquetColumn> column) : column_(std::move(column)) {}

  /// Null at the end.
  const Value* peek() {
    if (next_ == values_.size()) {
      column_->read(values_);
      next_ = 0;
    }
    return values_.empty() ? nullptr : &values_[next_];
  }
  void advance() { ++next_; }

 private:
  std::unique_ptr<ParquetColumn> column_;
  std::vector<Value> values_;
  size_t next_ = 0;
};

class GroupFeed final : public Feed {
 public:
  /// Rows are counted in the file. Those before `start` are passed over.
  GroupFeed(const InputOptions& options, std::shared_ptr<const Source> source, size_t group,
            uint64_t first, uint64_t start, uint64_t end)
      : options_(options),
        source_(std::move(source)),
        group_(group),
        row_(first),
        start_(start),
        end_(end) {
    // Arrow ends a page only every so many rows, however long they are.
    constexpr uint64_t kRowsInPage = 1024;
    for (const size_t column : source_->columns)
      memory_ +=
          source_->table->size(group, column) / (end - first) * std::min(end - first, kRowsInPage);
  }

  uint64_t memory() const override { return memory_; }

  bool next(Shard& shard, Cutter* /*cutter*/) override {
    with_place(source_->name, [&] { with_arrow([&] { fill(shard); }); });
    shard.raw_size = uint64_t(double(shard.lines) * source_->bytes_per_row);
    shard.next_offset = row_;
    return row_ < end_;
  }

 private:
  void fill(Shard& shard) {
    for (size_t i = cursors_.size(); i < source_->columns.size(); ++i)
      cursors_.emplace_back(source_->table->open(group_, source_->columns[i]));
    for (; row_ < end_ && !shard.is_full(options_.shard_size); ++row_) {
      for (size_t i = 0; i < cursors_.size(); ++i) add_row(uint8_t(i), shard);
      if (row_ >= start_) {
        ++shard.lines;
      } else {
        shard.clear();
      }
    }
  }

  void add_row(uint8_t column, Shard& shard) {
    Cursor& cursor = cursors_[column];
    const Value* value = cursor.peek();
    if (value == nullptr) throw Error("the Parquet data is damaged: row {} is missing", row_ + 1);
    const auto line = uint32_t(shard.lines);
    const size_t cells = shard.cells.size();
    const size_t size = shard.bytes.size();
    std::string fault;
    do {
      if (value->kind == Value::Kind::kNull) {
        fault = fmt::format("the column {} holds null, not text", quote(options_.keys[column]));
      } else if (shard.bytes.size() - size + value->text.size() > options_.max_record) {
        fault = describe_too_large(options_);
      } else {
        const bool is_text = value->kind == Value::Kind::kText;
        shard.add_cell({is_text ? Cell::Kind::kText : Cell::Kind::kEmptyList, column,
                        shard.cells.size() > cells, line},
                       value->text);
      }
      cursor.advance();
    } while ((value = cursor.peek()) != nullptr && value->extends_list);
    if (fault.empty()) return;
    shard.cells.resize(cells);
    shard.bytes.resize(size);
    shard.add_cell({Cell::Kind::kBroken, column, false, line}, fault);
  }

  const InputOptions& options_;
  std::shared_ptr<const Source> source_;
  size_t group_;
  uint64_t row_;
  uint64_t start_;
  uint64_t end_;
  uint64_t memory_ = 0;
  std::vector<Cursor> cursors_;
};

Feeds open_groups(const InputOptions& options, const Input& input, uint64_t offset) {
  static const auto kOpen = load_module();
  const auto source = std::make_shared<Source>();
  source->name = input.name();
  source->table.reset(kOpen(File(input.path).descriptor()));
  const std::vector<std::string> names = source->table->names();
  for (const std::string& key : options.keys) {
    const auto column = find_column(names, key);
    if (!column) throw Error("{}", describe_missing_column(names, key));
    if (const std::string type = source->table->foreign_type(*column); !type.empty())
      throw Error("the column {} holds {}, not text; choose with --key", quote(key), type);
    source->columns.push_back(*column);
  }
  Feeds feeds;
  uint64_t first = 0;
  size_t group = 0;
  for (const uint64_t rows : source->table->group_rows()) {
    if (rows > 0 && first + rows > offset)
      feeds.push_back(
          std::make_unique<GroupFeed>(options, source, group, first, offset, first + rows));
    first += rows;
    ++group;
  }
  source->bytes_per_row = double(input.status.size) / double(std::max<uint64_t>(first, 1));
  return feeds;
}

}  // namespace

Feeds parquet_feeds(const InputOptions& options, const Input& input, uint64_t offset) {
  return with_place(input.name(), [&] {
    return with_arrow([&] { return open_groups(options, input, offset); });
  });
}

}  // namespace tokmill
