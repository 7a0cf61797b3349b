#include "lib/dataset/reader.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

File open_index(const std::string& prefix) {
  if (!status_of(prefix + ".idx")) {
    if (const auto manifest = read_manifest(prefix)) check_has_index(prefix, format_of(*manifest));
    if (status_of(prefix + ".bin") || status_of(prefix + ".npy"))
      throw Error(
          "{}.idx is missing; the run that wrote it failed, or its format is a flat one, which "
          "needs its manifest",
          prefix);
  }
  return File(prefix + ".idx");
}

IndexLayout read_layout(const File& index) {
  const uint64_t size = index.status().size;
  std::string head(std::min<uint64_t>(size, IndexLayout::kLongestHeader), '\0');
  index.read_at(0, head);
  return with_place(index.name(), [&] { return IndexLayout::parse(head, size); });
}

}  // namespace

DatasetReader::DatasetReader(const std::string& prefix)
    : prefix_(prefix_of(prefix)),
      index_(open_index(prefix_)),
      data_(prefix_ + ".bin"),
      layout_(read_layout(index_)),
      data_size_(data_.status().size) {}

void DatasetReader::for_each_sequence(uint64_t first, uint64_t last,
                                      const std::function<void(Sequence)>& visit) const {
  constexpr uint64_t kChunk = 1 << 14;
  const size_t id_size = size_of(layout_.type);
  const size_t length_size = layout_.length_size();
  Buffer<char> lengths;
  Buffer<char> offsets;
  for (; first < last; first += kChunk) {
    const size_t count = std::min(kChunk, last - first);
    lengths.resize(length_size * count);
    offsets.resize(8 * count);
    index_.read_at(layout_.lengths_at() + length_size * first, lengths);
    index_.read_at(layout_.offsets_at() + 8 * first, offsets);
    for (size_t i = 0; i < count; ++i) {
      const Sequence sequence{load<uint64_t>(&offsets[8 * i]) * layout_.offset_unit(),
                              load<uint32_t>(&lengths[length_size * i])};
      if (sequence.length > INT32_MAX || sequence.offset > data_size_ ||
          sequence.length * id_size > data_size_ - sequence.offset) {
        throw Error(
            "{}: sequence {} ({} ids at byte {}) lies outside the {} bytes of {}; the dataset is "
            "cut short or damaged",
            index_.name(), first + i, int32_t(sequence.length), int64_t(sequence.offset),
            data_size_, data_.name());
      }
      visit(sequence);
    }
  }
}

std::string_view DatasetReader::read_bytes(uint64_t offset, size_t size) {
  if (offset > data_size_ || size > data_size_ - offset) fail_size(offset + size);
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
    // Reading ahead pays only while the reads are in order.
    const bool in_order = offset >= window_offset_ && offset <= window_offset_ + window_.size();
    window_offset_ = offset;
    window_.resize(std::clamp<uint64_t>(in_order ? 128 << 10 : 0, size, data_size_ - offset));
    data_.read_at(window_offset_, window_);
  }
  return view(window_).substr(offset - window_offset_, size);
}

void DatasetReader::fail_size(uint64_t expected) const {
  throw Error(
      "{}: its size is {} bytes, but the index needs {}; it is {}, or belongs to another index",
      data_.name(), data_size_, expected, data_size_ < expected ? "cut short" : "too long");
}

void DatasetReader::read_ids(Sequence sequence, std::vector<int64_t>& ids) {
  const size_t id_size = size_of(layout_.type);
  const char* from = read_bytes(sequence.offset, sequence.length * id_size).data();
  ids.resize(sequence.length);
  for (size_t i = 0; i < ids.size(); ++i)
    ids[i] =
        int64_t(uint64_t(read_id(from + i * id_size, layout_.type)) - uint64_t(layout_.id_bias()));
}

bool holds_dataset(const std::string& prefix) {
  return status_of(prefix + ".idx") || status_of(prefix + std::string(Manifest::kSuffix));
}

std::string prefix_of(const std::string& path, bool whole) {
  if (holds_dataset(path)) return path;
  const auto without = [](const std::string& name,
                          std::initializer_list<std::string_view> suffixes) {
    for (const std::string_view suffix : suffixes) {
      if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
    }
    return name;
  };
  const std::string prefix =
      without(path, {".idx", ".bin", ".npy", Manifest::kSuffix, ".errors.jsonl", "."});
  constexpr size_t kNumber = std::string_view("_000000").size();
  std::string unnumbered = prefix.substr(0, prefix.size() - std::min(prefix.size(), kNumber));
  if (prefix.size() > kNumber && prefix[unnumbered.size()] == '_' && prefix != path &&
      !holds_dataset(prefix) && status_of(unnumbered + std::string(Manifest::kSuffix))) {
    return unnumbered;
  }
  return whole ? without(prefix, {".offsets", ".boundaries"}) : prefix;
}

void check_has_index(const std::string& prefix, DatasetFormat format) {
  if (has_index(format)) return;
  throw Error(
      "{} is in the {} format, which does not say where sequences begin; this needs megatron or "
      "fairseq",
      prefix, name_of(format));
}

std::optional<Manifest> read_manifest(const std::string& prefix) {
  const std::string path = prefix + std::string(Manifest::kSuffix);
  if (!status_of(path)) return std::nullopt;
  const Buffer<char> text = read_file(path);
  return with_place(path, [&] { return Manifest::parse(view(text)); });
}

}  // namespace tokmill
