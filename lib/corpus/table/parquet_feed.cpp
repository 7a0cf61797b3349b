#include <numeric>
#include <set>

#include "lib/corpus/feeds.hpp"
#include "lib/corpus/table/tables.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kParquetName = "Parquet";

struct ParquetSource {
  std::string name;
  std::shared_ptr<SourceForArrow> file;
  std::unique_ptr<ParquetTable> table;
  ChosenColumns columns;
  double bytes_per_row = 0;

  ParquetSource(const Input& input, SharedSource source)
      : name(input.name()), file(std::make_shared<SourceForArrow>(std::move(source))) {
    with_table([&] { table = arrow_module(kParquetName).open_parquet(file); });
  }

  /// Runs `work`, which calls Arrow.
  void with_table(const std::function<void()>& work) const {
    file->guard([&] { with_place(name, [&] { with_arrow(kParquetName, work); }); });
  }
};

/// Of a file, from `begin` to before `end`.
struct RowRange {
  uint64_t begin;
  uint64_t end;

  uint64_t size() const { return end - begin; }
};

/// The rows that are to be read, of so many.
RowRange own_rows(const Input& input, uint64_t rows) {
  const auto row_at = [&](uint64_t byte) {
    return uint64_t(__uint128_t{rows} * byte / input.status.size);
  };
  return {input.begin > 0 ? row_at(input.begin) : 0, input.end ? row_at(*input.end) : rows};
}

uint64_t count_rows(const ParquetTable& table) {
  const std::vector<uint64_t> groups = table.group_rows();
  return std::reduce(groups.begin(), groups.end());
}

class GroupFeed final : public Feed {
 public:
  /// Reads the `wanted` ones of `all` the group's rows.
  GroupFeed(const InputOptions& options, std::shared_ptr<const ParquetSource> source, size_t group,
            RowRange all, RowRange wanted)
      : options_(options),
        source_(std::move(source)),
        group_(group),
        row_(all.begin),
        start_(wanted.begin),
        end_(wanted.end) {
    // Arrow ends a page only every so many rows, however long they are.
    constexpr uint64_t kRowsInPage = 1024;
    for (const auto* columns : {&source_->columns.texts, &source_->columns.as_json}) {
      for (const size_t column : *columns)
        memory_ +=
            source_->table->size(group, column) / all.size() * std::min(all.size(), kRowsInPage);
    }
    // It holds a page as it is stored, inflated, and for a dictionary also copied.
    memory_ = memory_ * 5 / 2;
  }

  uint64_t memory() const override { return memory_; }

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    source_->with_table([&] { fill(chunk); });
    chunk.raw_size = uint64_t(double(chunk.lines) * source_->bytes_per_row);
    chunk.next_offset = row_;
    return row_ < end_;
  }

 private:
  std::vector<std::unique_ptr<TableColumn>> open_columns() const {
    std::vector<std::unique_ptr<TableColumn>> columns;
    for (const size_t column : source_->columns.texts)
      columns.push_back(source_->table->open(group_, column));
    if (!source_->columns.as_json.empty())
      columns.push_back(source_->table->open_as_json(group_, source_->columns.as_json));
    return columns;
  }

  void fill(Chunk& chunk) {
    if (!rows_) rows_.emplace(options_, source_->columns, open_columns());
    for (; row_ < start_; ++row_) rows_->skip_row();
    for (; row_ < end_ && !chunk.is_full(options_.chunk_size); ++row_) rows_->add_row(chunk);
  }

  const InputOptions& options_;
  std::shared_ptr<const ParquetSource> source_;
  size_t group_;
  uint64_t row_;
  uint64_t start_;
  uint64_t end_;
  uint64_t memory_ = 0;
  std::optional<RowReader> rows_;
};

/// The feeds of a file, and the bytes that they will read.
struct ParquetGroups {
  Feeds feeds;
  std::vector<ByteRange> ranges;

  void add_ranges(const ParquetSource& source, size_t group) {
    std::set<size_t> columns(source.columns.texts.begin(), source.columns.texts.end());
    columns.insert(source.columns.as_json.begin(), source.columns.as_json.end());
    for (const size_t column : columns) {
      const auto [begin, size] = source.table->extent(group, column);
      // A few bytes more cost less than another request.
      if (!ranges.empty() && begin - ranges.back().end <= size / 16) {
        ranges.back().end = begin + size;
      } else {
        ranges.push_back({begin, begin + size});
      }
    }
  }
};

ParquetGroups open_groups(const InputOptions& options, const Input& input, SharedSource file,
                          uint64_t offset) {
  const auto source = std::make_shared<ParquetSource>(input, std::move(file));
  ParquetGroups groups;
  source->with_table([&] {
    source->columns = choose_columns(options, *source->table);
    const uint64_t all_rows = count_rows(*source->table);
    source->bytes_per_row = double(source->file->size()) / double(std::max<uint64_t>(all_rows, 1));
    const RowRange own = own_rows(input, all_rows);

    RowRange in_group{0, 0};
    size_t group = 0;
    for (const uint64_t rows : source->table->group_rows()) {
      in_group = {in_group.end, in_group.end + rows};
      const RowRange wanted{std::max({in_group.begin, own.begin, offset}),
                            std::min(in_group.end, own.end)};
      if (wanted.begin < wanted.end) {
        groups.feeds.push_back(
            std::make_unique<GroupFeed>(options, source, group, in_group, wanted));
        if (input.remote != nullptr) groups.add_ranges(*source, group);
      }
      ++group;
    }
  });
  return groups;
}

}  // namespace

Feeds parquet_feeds(const InputOptions& options, const Input& input, const SharedSource& source,
                    uint64_t offset) {
  ParquetGroups groups = open_groups(options, input, source, offset);
  source->will_read(groups.ranges);
  if (groups.feeds.empty()) groups.feeds.push_back(empty_feed(0));
  return std::move(groups.feeds);
}

std::vector<ByteRange> find_parquet_ranges(const InputOptions& options, const Input& input,
                                           SharedSource source) {
  return open_groups(options, input, std::move(source), 0).ranges;
}

uint64_t first_parquet_row(const Input& input) {
  const ParquetSource source(input, input.open());
  uint64_t rows = 0;
  source.with_table([&] { rows = count_rows(*source.table); });
  return own_rows(input, rows).begin;
}

}  // namespace tokmill
