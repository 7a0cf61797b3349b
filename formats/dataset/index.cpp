#include "formats/dataset/index.hpp"

#include <algorithm>
#include <array>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kMagic("MMIDIDX\0\0", 9);
constexpr std::string_view kLazyMagic("TNTIDX\0\0", 8);
constexpr uint64_t kVersion = 1;

IdType check_version_and_type(uint64_t version, uint64_t code) {
  if (version != kVersion)
    throw Error("the index has version {}, and only version {} is known", version, kVersion);
  for (const IdTypeRow& row : kIdTypes) {
    if (uint64_t(row.value) == code) return row.value;
  }
  throw Error("the index has the type code {}, which is no integer type", code);
}

[[noreturn]] void throw_misfit(uint64_t file_size, uint64_t sequences) {
  throw Error("the index is cut short or damaged: {} bytes do not fit its {} sequences", file_size,
              sequences);
}

IndexLayout parse_lazy(std::string_view head, uint64_t file_size) {
  const auto field = [&](size_t i) { return load<uint64_t>(&head[8 * i]); };
  const IndexLayout layout{DatasetFormat::kLazy, check_version_and_type(field(1), field(2)),
                           field(4), field(4)};
  if (layout.sequences > file_size || field(5) != layout.sequences ||
      layout.file_size() != file_size) {
    throw_misfit(file_size, layout.sequences);
  }
  return layout;
}

}  // namespace

uint64_t highest_value(IdType type) {
  const size_t bits = 8 * size_of(type) - (is_signed(type) ? 1 : 0);
  return (uint64_t{1} << std::min<size_t>(bits, 63)) - 1;
}

DatasetFormat format_named(std::string_view name) {
  const FormatRow* row = row_named(kDatasetFormats, name);
  if (row == nullptr) throw Error("the format {} is unknown", quote(name));
  return row->value;
}

IdType id_type_named(std::string_view name) {
  const IdTypeRow* row = row_named(kIdTypes, name);
  if (row == nullptr) throw Error("the id type {} is unknown", quote(name));
  return row->value;
}

int64_t read_id(const char* from, IdType type) {
  switch (type) {
    case IdType::kUint8: return load<uint8_t>(from);
    case IdType::kInt8: return load<int8_t>(from);
    case IdType::kInt16: return load<int16_t>(from);
    case IdType::kUint16: return load<uint16_t>(from);
    case IdType::kInt32: return load<int32_t>(from);
    case IdType::kUint32: return load<uint32_t>(from);
    default: return load<int64_t>(from);
  }
}

IdType choose_id_type(DatasetFormat format, uint64_t vocabulary_size,
                      std::optional<IdType> wanted) {
  const IdType wide = format == DatasetFormat::kMegatron ? IdType::kInt32 : IdType::kUint32;
  if (row_of(kDatasetFormats, format).has_only_int32) {
    if (wanted.value_or(IdType::kInt32) == IdType::kInt32) return IdType::kInt32;
    throw UsageError("the {} format has only int32; leave out --dtype", name_of(format));
  }
  const bool is_unsigned = format == DatasetFormat::kLlmc || is_foreign(format);
  if (is_unsigned && wanted == IdType::kInt32)
    throw UsageError("the {} format has only uint16 and uint32", name_of(format));
  if (!wanted) return vocabulary_size < (is_unsigned ? 65537 : 65500) ? IdType::kUint16 : wide;
  if (wanted == IdType::kUint16 && vocabulary_size > 65536) {
    throw UsageError("uint16 cannot hold the ids of a vocabulary of {}; use --dtype {}",
                     vocabulary_size, name_of(wide));
  }
  if (wanted == IdType::kUint32 && format == DatasetFormat::kMegatron) {
    throw UsageError("the megatron format has no uint32; use --dtype int32");
  }
  return *wanted;
}

uint64_t IndexLayout::lengths_at() const {
  if (format == DatasetFormat::kLazy) return offsets_at() + 8 * (sequences + 1);
  return format == DatasetFormat::kMegatron ? 34 : 26;
}

uint64_t IndexLayout::offsets_at() const {
  return format == DatasetFormat::kLazy ? kLongestHeader + 8 * (sequences + 1)
                                        : lengths_at() + 4 * sequences;
}

uint64_t IndexLayout::file_size() const {
  if (format == DatasetFormat::kLazy) return lengths_at() + 8 * sequences;
  if (format == DatasetFormat::kFairseq) return documents_at();
  return documents_at() + 8 * (documents + 1) + (has_modes ? sequences : 0);
}

std::string IndexLayout::header() const {
  if (format == DatasetFormat::kLazy) {
    const std::array<uint64_t, 5> fields{kVersion, uint64_t(type), size_of(type), sequences,
                                         sequences};
    return std::string(kLazyMagic).append(bytes_of(fields));
  }
  std::string bytes(kMagic);
  append_value(bytes, kVersion);
  append_value(bytes, type);
  append_value(bytes, sequences);
  if (format == DatasetFormat::kMegatron) append_value(bytes, documents + 1);
  return bytes;
}

bool IndexLayout::has_magic(std::string_view head) {
  return head.starts_with(kMagic) || head.starts_with(kLazyMagic);
}

IndexLayout IndexLayout::parse(std::string_view head, uint64_t file_size) {
  if (head.starts_with(kLazyMagic) && head.size() == kLongestHeader)
    return parse_lazy(head, file_size);
  if (!head.starts_with(kMagic))
    throw Error("not a Megatron or fairseq index: it lacks their magic");
  if (head.size() < 26) throw Error("the index is cut short in its header");
  const IdType type = check_version_and_type(load<uint64_t>(&head[9]), uint8_t(head[17]));
  const auto sequences = load<uint64_t>(&head[18]);
  if (sequences <= file_size / 12) {
    const IndexLayout fairseq{DatasetFormat::kFairseq, type, sequences, sequences};
    if (fairseq.file_size() == file_size) return fairseq;
    const uint64_t entries = head.size() >= 34 ? load<uint64_t>(&head[26]) : 0;
    for (const bool has_modes : {false, true}) {
      const IndexLayout megatron{DatasetFormat::kMegatron, type, sequences, entries - 1, has_modes};
      if (entries > 0 && entries <= file_size / 8 && megatron.file_size() == file_size)
        return megatron;
    }
  }
  throw_misfit(file_size, sequences);
}

}  // namespace tokmill
