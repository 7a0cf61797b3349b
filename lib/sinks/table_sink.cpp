#include "formats/base/bytes.hpp"
#include "lib/corpus/table/tables.hpp"
#include "lib/sinks/sink.hpp"

namespace tokmill {
namespace {

/// The columns that TRL, axolotl and LLaMA-Factory take.
class TrainerColumns {
 public:
  explicit TrainerColumns(const SinkSettings& settings) : settings_(settings) {}

  /// Valid until the next call, and as long as the rows.
  std::vector<ListColumn> of(const PartRows& rows) {
    const std::span<const int32_t> ids = rows.ids->values<int32_t>();
    std::vector<ListColumn> columns{{"input_ids", 4, rows.ids->offsets, ids.data()}};
    if (settings_.has_mask || settings_.is_padded) {
      find_labels(rows);
      columns.push_back({"attention_mask", 1, rows.ids->offsets, attended_.data()});
      columns.push_back({"labels", 4, rows.ids->offsets, labels_.data()});
    }
    if (settings_.is_packed) {
      find_lengths(rows);
      columns.push_back({"seq_lengths", 4, length_offsets_, lengths_.data()});
    }
    return columns;
  }

 private:
  static constexpr int32_t kIgnored = -100;

  void find_labels(const PartRows& rows) {
    const std::span<const int32_t> ids = rows.ids->values<int32_t>();
    labels_.assign(ids.begin(), ids.end());
    attended_.assign(ids.size(), 1);
    if (rows.mask != nullptr) {
      const std::span<const uint8_t> mask = rows.mask->values<uint8_t>();
      if (rows.mask->offsets != rows.ids->offsets) throw Error("the mask does not fit the ids");
      for (size_t i = 0; i < ids.size(); ++i) labels_[i] = mask[i] != 0 ? ids[i] : kIgnored;
    }
    for (size_t row = 0; rows.boundaries != nullptr && row < rows.ids->size(); ++row) {
      const int32_t end = rows.ids->offsets[row + 1];
      const int32_t padding = padding_of(rows, row);
      std::fill_n(labels_.begin() + (end - padding), padding, kIgnored);
      std::fill_n(attended_.begin() + (end - padding), padding, 0);
    }
  }

  static int32_t padding_of(const PartRows& rows, size_t row) {
    const std::span<const int32_t> bounds = rows.boundaries->row<int32_t>(row);
    const auto length = int32_t(rows.ids->row<int32_t>(row).size());
    if (bounds.empty() || bounds[0] != 0 || !std::ranges::is_sorted(bounds) ||
        bounds.back() > length)
      throw Error("the boundaries do not fit the rows");
    return length - bounds.back();
  }

  /// Trainers make positions of them, so they add up to the row: any padding is the last.
  void find_lengths(const PartRows& rows) {
    lengths_.clear();
    length_offsets_.assign(1, 0);
    for (size_t row = 0; row < rows.ids->size(); ++row) {
      const int32_t padding = padding_of(rows, row);
      const std::span<const int32_t> bounds = rows.boundaries->row<int32_t>(row);
      for (size_t i = 1; i < bounds.size(); ++i) lengths_.push_back(bounds[i] - bounds[i - 1]);
      if (padding > 0) lengths_.push_back(padding);
      length_offsets_.push_back(int32_t(lengths_.size()));
    }
  }

  const SinkSettings& settings_;
  std::vector<int32_t> labels_;
  std::vector<int8_t> attended_;
  std::vector<int32_t> lengths_;
  std::vector<int32_t> length_offsets_;
};

class TableSink final : public Sink {
 public:
  explicit TableSink(SinkSettings settings)
      : settings_(std::move(settings)), arrow_(arrow_module(kind(), "writing")) {}

  Room room() const override { return {.ids = uint64_t{32} << 20, .has_rows = true}; }

  void write_part(Part& part, const std::string& suffix, SinkFolder& folder) const override {
    SinkFolder::Writer file(folder, suffix);
    std::exception_ptr failure;  // It must not pass through Arrow.
    const auto write = [&](std::string_view bytes) noexcept {
      try {
        if (!failure) file.append(bytes);
      } catch (...) {
        failure = std::current_exception();
      }
    };
    with_arrow(kind(), [&] {
      const auto table = (is_saved_dataset() ? arrow_.create_stream : arrow_.create_parquet)(write);
      TrainerColumns columns(settings_);
      part.for_each_rows([&](const PartRows& rows) {
        table->write(columns.of(rows));
        if (failure) std::rethrow_exception(failure);
      });
      table->close();
    });
    if (failure) std::rethrow_exception(failure);
    file.close();
  }

  /// What `save_to_disk` writes. The library takes the features from the files' schema.
  void finish(std::span<const PartExtent> /*parts*/, std::span<const Manifest::Output> written,
              SinkFolder& folder) const override {
    if (!is_saved_dataset()) return;
    Json::Array files;
    uint64_t hash = 0;  // The library keys its caches by it, so it has to follow the contents.
    for (const Manifest::Output& file : written) {
      files.emplace_back(Json::Object{{"filename", file.suffix.substr(1)}});
      hash = hash_bytes(fmt::format("{} {}", file.size, file.crc32), hash);
    }
    const Json info =
        Json::Object{{"citation", ""}, {"description", ""}, {"homepage", ""}, {"license", ""}};
    const Json state = Json::Object{{"_data_files", files},      {"_fingerprint", spell_hash(hash)},
                                    {"_format_columns", Json()}, {"_format_kwargs", Json::Object{}},
                                    {"_format_type", Json()},    {"_output_all_columns", false},
                                    {"_split", Json()}};
    folder.add_file("/dataset_info.json", info.dump(true), Publisher::Role::kData);
    folder.add_file("/state.json", state.dump(true), Publisher::Role::kIndex);
  }

 private:
  bool is_saved_dataset() const { return settings_.format == DatasetFormat::kHf; }
  std::string_view kind() const { return is_saved_dataset() ? "Arrow" : "Parquet"; }

  SinkSettings settings_;
  const ArrowModule& arrow_;
};

}  // namespace

std::unique_ptr<Sink> table_sink(const SinkSettings& settings) {
  return std::make_unique<TableSink>(settings);
}

}  // namespace tokmill
