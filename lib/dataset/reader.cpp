#include "lib/dataset/reader.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/dataset/ids.hpp"
#include "formats/dataset/layers.hpp"
#include "lib/io/publisher.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

File open_index(const std::string& prefix) {
  if (is_url(prefix)) {
    throw UsageError("{}: only merge reads a dataset from a URL; copy it with merge URL -o PATH",
                     without_secrets(prefix));
  }
  if (!status_of(prefix + ".idx")) {
    if (const auto manifest = read_manifest(prefix)) check_has_index(prefix, format_of(*manifest));
    if (const std::string unfinished = describe_unfinished(prefix); !unfinished.empty())
      throw Error("{}", unfinished);
    if (any_extension([&](const std::string& extension) { return status_of(prefix + extension); }))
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

DatasetReader::DatasetReader(std::string prefix, File index, File data)
    : prefix_(std::move(prefix)),
      index_(std::move(index)),
      data_(std::move(data)),
      layout_(read_layout(index_)),
      data_size_(data_.status().size) {}

void DatasetReader::for_each_sequence(uint64_t first, uint64_t last,
                                      const std::function<void(Sequence)>& visit) const {
  constexpr uint64_t kBlock = 1 << 14;
  const size_t id_size = size_of(layout_.type);
  const size_t length_size = layout_.length_size();
  Buffer<char> lengths;
  Buffer<char> offsets;
  for (; first < last; first += kBlock) {
    const size_t count = std::min(kBlock, last - first);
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

std::string_view DatasetReader::read_bytes(uint64_t offset, size_t size, Window& window) const {
  if (offset > data_size_ || size > data_size_ - offset) fail_size(offset + size);
  const uint64_t held_end = window.offset + window.bytes.size();
  if (offset < window.offset || offset + size > held_end) {
    const bool in_order = offset >= window.offset && offset <= held_end;
    window.offset = offset;
    window.bytes.clear();
    append_bytes(offset, std::clamp<uint64_t>(in_order ? 128 << 10 : 0, size, data_size_ - offset),
                 window.bytes);
  }
  return view(window.bytes).substr(offset - window.offset, size);
}

void DatasetReader::append_bytes(uint64_t offset, size_t size, Buffer<char>& to) const {
  if (offset > data_size_ || size > data_size_ - offset) fail_size(offset + size);
  data_.read_at(offset, {to.room_for(size), size});
  to.resize(to.size() + size);
}

void DatasetReader::fail_size(uint64_t expected) const {
  throw Error(
      "{}: its size is {} bytes, but the index needs {}; it is {}, or belongs to another index",
      data_.name(), data_size_, expected, data_size_ < expected ? "cut short" : "too long");
}

void DatasetReader::read_ids(Sequence sequence, std::span<int64_t> ids, Window& window) const {
  assert(ids.size() == sequence.length);
  constexpr size_t kAtOnce = size_t{32} << 10;
  const size_t id_size = size_of(layout_.type);
  for (size_t at = 0; at < ids.size(); at += kAtOnce) {
    const std::span<int64_t> some = ids.subspan(at, std::min(kAtOnce, ids.size() - at));
    load_ids(read_bytes(sequence.offset + at * id_size, some.size() * id_size, window), layout_,
             some);
  }
}

bool holds_dataset(const std::string& prefix) {
  return status_of(prefix + ".idx") || status_of(prefix + std::string(Manifest::kSuffix));
}

bool has_temporary_ids(const std::string& prefix) {
  return any_extension([&](const std::string& extension) {
    return status_of(prefix + extension + std::string(Publisher::kTemporary));
  });
}

std::string describe_unfinished(const std::string& prefix) {
  const char* advice = nullptr;
  if (status_of(prefix + std::string(Publisher::kCheckpoint))) {
    advice = "the same command resumes it";
  } else if (has_temporary_ids(prefix)) {
    advice = "it had no checkpoint to resume from, so the same command starts it again";
  } else {
    return "";
  }
  return fmt::format("a run that writes {} is not finished; if it was stopped, {}", prefix, advice);
}

std::string prefix_of(const std::string& path, bool whole) {
  if (holds_dataset(path)) return path;
  if (path.ends_with('/') && holds_dataset(path.substr(0, path.size() - 1)))
    return path.substr(0, path.size() - 1);
  const auto without = [](const std::string& name,
                          std::initializer_list<std::string_view> suffixes) {
    for (const std::string_view suffix : suffixes) {
      if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
    }
    return name;
  };
  std::string prefix = without(
      path, {".idx", Manifest::kSuffix, Manifest::kErrorsSuffix, Manifest::kRemovedSuffix, "."});
  for (const FormatRow& format : kDatasetFormats) {
    if (path.ends_with(format.extension)) prefix = without(path, {format.extension});
  }
  constexpr size_t kNumber = std::string_view("_000000").size();
  std::string unnumbered = prefix.substr(0, prefix.size() - std::min(prefix.size(), kNumber));
  if (prefix.size() > kNumber && prefix[unnumbered.size()] == '_' && prefix != path &&
      !holds_dataset(prefix) && status_of(unnumbered + std::string(Manifest::kSuffix))) {
    return unnumbered;
  }
  for (const Layer& layer : kLayers) {
    if (whole && prefix.ends_with(layer.stem())) return without(prefix, {layer.stem()});
  }
  return prefix;
}

void check_has_index(const std::string& prefix, DatasetFormat format) {
  if (has_index(format)) return;
  if (is_foreign(format)) {
    throw Error(
        "{} is in the {} format, which tokmill writes for trainers, and does not read; keep a "
        "dataset in the megatron format for this, and convert it last",
        prefix, name_of(format));
  }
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
