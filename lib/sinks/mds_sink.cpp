#include "formats/base/bytes.hpp"
#include "lib/sinks/sink.hpp"

/// MosaicML's format. A shard is its number of samples, where each begins and the last ends, its
/// config, and the samples. A sample is the size of each column's value, and then the values. An
/// array is a byte for its rank and the type of its length, that length, and its items.
namespace tokmill {
namespace {

constexpr uint64_t kLargestShard = uint64_t{64} << 20;

/// The length takes 2 to the power of this in bytes.
uint8_t length_code(uint64_t length) { return length < 0x100 ? 0 : length < 0x10000 ? 1 : 2; }

uint64_t array_size(uint64_t length, size_t item_size) {
  return 1 + (uint64_t{1} << length_code(length)) + length * item_size;
}

void append_array(std::string& out, uint64_t length, std::string_view items) {
  constexpr uint8_t kOneDimension = 1 << 2;
  out += char(kOneDimension | length_code(length));
  out += bytes_of_value(length).substr(0, size_t{1} << length_code(length));
  out += items;
}

class MdsSink final : public Sink {
 public:
  explicit MdsSink(bool has_mask) : has_mask_(has_mask) {}

  Room room() const override {
    constexpr uint64_t kForConfig = 1024;
    return {.ids = (kLargestShard - kForConfig) / (has_mask_ ? 5 : 4),
            .ids_a_row = 5,
            .has_rows = true};
  }

  void write_part(Part& part, const std::string& suffix, SinkFolder& folder) const override {
    SinkFolder::Writer file(folder, suffix);
    write_head(part, file);
    std::string samples;
    part.for_each_rows([&](const PartRows& rows) {
      if (has_mask_ && rows.mask->offsets != rows.ids->offsets)
        throw Error("the mask does not fit the ids");
      samples.clear();
      for (size_t i = 0; i < rows.ids->size(); ++i) {
        const std::span<const int32_t> ids = rows.ids->row<int32_t>(i);
        if (has_mask_) append_value(samples, uint32_t(array_size(ids.size(), 1)));
        append_value(samples, uint32_t(array_size(ids.size(), 4)));
        if (has_mask_) append_array(samples, ids.size(), bytes_of(rows.mask->row<uint8_t>(i)));
        append_array(samples, ids.size(), bytes_of(ids));
      }
      file.append(samples);
    });
    file.close();
  }

  void finish(std::span<const PartExtent> parts, std::span<const Manifest::Output> written,
              SinkFolder& folder) const override {
    Json::Array shards;
    for (size_t i = 0; i < parts.size(); ++i) {
      Json shard = config();
      shard.set("raw_data", Json::Object{{"basename", written[i].suffix.substr(1)},
                                         {"bytes", written[i].size},
                                         {"hashes", Json::Object{}}});
      shard.set("samples", parts[i].sequences);
      shard.set("zip_data", Json());
      shards.push_back(std::move(shard));
    }
    const Json index = Json::Object{{"shards", shards}, {"version", 2}};
    folder.add_file("/index.json", index.dump(), Publisher::Role::kIndex);
  }

 private:
  /// The columns are in the order of their names.
  Json config() const {
    const auto listed = [&](const Json& of_mask, const Json& of_ids) {
      return has_mask_ ? Json::Array{of_mask, of_ids} : Json::Array(1, of_ids);
    };
    return Json::Object{{"column_encodings", listed("ndarray:uint8", "ndarray:int32")},
                        {"column_names", listed("mask", "tokens")},
                        {"column_sizes", listed(Json(), Json())},
                        {"compression", Json()},
                        {"format", "mds"},
                        {"hashes", Json::Array{}},
                        {"size_limit", kLargestShard},
                        {"version", 2}};
  }

  void write_head(const Part& part, SinkFolder::Writer& file) const {
    const std::string settings = config().dump();
    uint64_t offset = 4 * (part.extent().sequences + 2) + settings.size();
    std::string head;
    append_value(head, uint32_t(part.extent().sequences));
    append_value(head, uint32_t(offset));
    part.for_each_length([&](uint32_t length) {
      offset += 4 + array_size(length, 4) + (has_mask_ ? 4 + array_size(length, 1) : 0);
      if (offset > UINT32_MAX)
        throw Error("a shard of the mds format holds at most 4 GiB; pass --max-length");
      append_value(head, uint32_t(offset));
      if (head.size() >= kSinkBlock) file.append(std::exchange(head, {}));
    });
    file.append(head + settings);
  }

  bool has_mask_;
};

}  // namespace

std::unique_ptr<Sink> mds_sink(const SinkSettings& settings) {
  return std::make_unique<MdsSink>(settings.has_mask);
}

}  // namespace tokmill
