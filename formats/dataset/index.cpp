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

constexpr std::string_view kFormatNames[] = {"megatron", "fairseq", "fairseq-lazy",
                                             "flat",     "npy",     "llmc"};

struct TypeInfo {
  std::string_view name;
  size_t size = 0;
};
constexpr TypeInfo kTypes[] = {
    {}, {"uint8", 1}, {"int8", 1},   {"int16", 2},  {"int32", 4}, {"int64", 8},
    {}, {},           {"uint16", 2}, {"uint32", 4}, {"uint64", 8}};

IdType check_version_and_type(uint64_t version, uint64_t code) {
  if (version != kVersion)
    throw Error("the index has version {}, and only version {} is known", version, kVersion);
  if (code >= std::size(kTypes) || kTypes[code].size == 0) {
    throw Error("the index has the type code {}, which is no integer type", code);
  }
  return IdType(code);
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

std::string_view name_of(DatasetFormat format) { return kFormatNames[size_t(format)]; }
std::string_view name_of(IdType type) { return kTypes[size_t(type)].name; }
size_t size_of(IdType type) { return kTypes[size_t(type)].size; }

uint64_t highest_value(IdType type) {
  const size_t bits = 8 * size_of(type) - (name_of(type)[0] == 'u' ? 0 : 1);
  return (uint64_t{1} << std::min<size_t>(bits, 63)) - 1;
}

DatasetFormat format_named(std::string_view name) {
  const auto* found = std::find(std::begin(kFormatNames), std::end(kFormatNames), name);
  if (found == std::end(kFormatNames)) throw Error("the format {} is unknown", quote(name));
  return DatasetFormat(found - kFormatNames);
}

IdType id_type_named(std::string_view name) {
  for (size_t code = 0; code < std::size(kTypes); ++code) {
    if (kTypes[code].size > 0 && kTypes[code].name == name) return IdType(code);
  }
  throw Error("the id type {} is unknown", quote(name));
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
  if (format == DatasetFormat::kLlmc) {
    if (vocabulary_size <= 65536 && wanted.value_or(IdType::kUint16) == IdType::kUint16)
      return IdType::kUint16;
    throw UsageError(
        "the llmc format has only uint16, for a vocabulary of up to 65536; use --format flat or "
        "npy");
  }
  if (!wanted) return vocabulary_size < 65500 ? IdType::kUint16 : wide;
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
