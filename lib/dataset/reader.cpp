#include "lib/dataset/reader.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

std::string prefix_of(const std::string& path) {
  if (status_of(path + ".idx")) return path;
  for (const std::string_view suffix :
       {std::string_view(".idx"), {".bin"}, Manifest::kSuffix, {"."}}) {
    if (path.ends_with(suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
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
      index_(prefix_ + ".idx"),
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

void DatasetReader::read_ids(Sequence sequence, std::vector<int64_t>& ids) {
  const size_t id_size = size_of(layout_.type);
  const uint64_t size = sequence.length * id_size;
  if (sequence.offset < window_offset_ ||
      sequence.offset + size > window_offset_ + window_.size()) {
    window_offset_ = sequence.offset;
    window_.resize(std::clamp<uint64_t>(64 << 10, size, data_size_ - sequence.offset));
    data_.read_at(window_offset_, window_);
  }
  const char* from = window_.data() + (sequence.offset - window_offset_);
  ids.resize(sequence.length);
  for (size_t i = 0; i < ids.size(); ++i)
    ids[i] = read_id(from + i * id_size, layout_.type) - layout_.id_bias();
}

std::optional<Manifest> read_manifest(const std::string& prefix) {
  const std::string path = prefix + std::string(Manifest::kSuffix);
  if (!status_of(path)) return std::nullopt;
  const Buffer<char> text = read_file(path);
  return with_place(path, [&] { return Manifest::parse(view(text)); });
}

}  // namespace tokmill
