#include "formats/base/bytes.hpp"
#include "formats/base/strings.hpp"
#include "lib/io/codecs.hpp"
#include "lib/sinks/sink.hpp"

/// The formats that are bare arrays of ids and of the mask, with the documents' ends beside them.
namespace tokmill {
namespace {

class ArraySink final : public Sink {
 public:
  explicit ArraySink(SinkSettings settings) : settings_(std::move(settings)) {}

  Room room() const override { return {.ids = uint64_t{128} << 20}; }

  void write_part(Part& part, const std::string& suffix, SinkFolder& folder) const override {
    const bool is_olmo = settings_.format == DatasetFormat::kOlmo;
    const std::string stem = suffix.substr(0, suffix.rfind('.'));
    copy(part, kIdsLayer, {folder, suffix});
    if (settings_.has_mask)
      copy(part, kMaskLayer, {folder, is_olmo ? stem + ".mask" : suffix + ".loss"});
    if (is_olmo) return write_spans(part, {folder, stem + ".csv.gz"});
    write_ends(part, {folder, suffix + ".index"});
    folder.add_file(suffix + ".metadata", describe(part.extent().ids), Publisher::Role::kData);
  }

 private:
  static void copy(Part& part, const Layer& layer, SinkFolder::Writer file) {
    part.copy(layer, [&](std::string_view bytes) { file.append(bytes); });
    file.close();
  }

  static void write_ends(const Part& part, SinkFolder::Writer file) {
    std::string ends;
    part.for_each_document_end([&](uint64_t end) {
      append_value(ends, end);
      if (ends.size() >= kSinkBlock) file.append(std::exchange(ends, {}));
    });
    file.append(ends);
    file.close();
  }

  static void write_spans(const Part& part, SinkFolder::Writer file) {
    std::string lines;
    uint64_t start = 0;
    part.for_each_document_end([&](uint64_t end) {
      // OLMo-core refuses an empty document at a file's end.
      if (end > start) lines += fmt::format("{},{}\n", start, end);
      start = end;
      if (lines.size() >= kSinkBlock) file.append(gzip_member(std::exchange(lines, {})));
    });
    file.append(gzip_member(lines));
    file.close();
  }

  /// The tokenizer with the size of an id, the number of ids, and that number for people.
  std::string describe(uint64_t ids) const {
    auto scaled = double(ids);
    size_t unit = 0;
    for (; scaled >= 1000; ++unit) scaled /= 1000;
    return fmt::format("{}|{}\n{}\n{:.{}f} {}T",
                       replace_all(one_line(settings_.tokenizer), "|", "_"),
                       size_of(settings_.type), ids, scaled,
                       scaled < 10    ? 2
                       : scaled < 100 ? 1
                                      : 0,
                       trim(std::string_view(" kMGTPE").substr(unit, 1)));
  }

  SinkSettings settings_;
};

}  // namespace

std::unique_ptr<Sink> array_sink(const SinkSettings& settings) {
  return std::make_unique<ArraySink>(settings);
}

}  // namespace tokmill
