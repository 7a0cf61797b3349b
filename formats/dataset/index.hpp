#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/base/names.hpp"

/// The .idx files of Megatron and fairseq. docs/formats.md describes them.
namespace tokmill {

enum class DatasetFormat {
  kMegatron,
  kFairseq,
  kLazy,  ///< fairseq's older one, of its `lazy` and `cached` datasets.
  kFlat,
  kNpy,
  kLlmc,
  kHf,
  kParquet,
  kMds,
  kDatatrove,
  kOlmo,
};

struct FormatRow {
  DatasetFormat value;
  std::string_view name;
  std::string_view extension = ".bin";  ///< Of the file with the ids.
  bool has_index = false;
  bool is_fairseqs = false;  ///< So its reader takes the ids for a dictionary's.
  /// A folder for some trainer, which a Sink writes from a staged dataset, and tokmill does not
  /// read.
  bool is_foreign = false;
  bool has_only_int32 = false;
  bool is_offered = true;
};

constexpr FormatRow kDatasetFormats[] = {
    {.value = DatasetFormat::kMegatron, .name = "megatron", .has_index = true},
    {.value = DatasetFormat::kFairseq, .name = "fairseq", .has_index = true, .is_fairseqs = true},
    {.value = DatasetFormat::kLazy,
     .name = "fairseq-lazy",
     .has_index = true,
     .is_fairseqs = true,
     .is_offered = false},
    {.value = DatasetFormat::kFlat, .name = "flat"},
    {.value = DatasetFormat::kNpy, .name = "npy", .extension = ".npy"},
    {.value = DatasetFormat::kLlmc, .name = "llmc"},
    {.value = DatasetFormat::kHf, .name = "hf", .is_foreign = true, .has_only_int32 = true},
    {.value = DatasetFormat::kParquet,
     .name = "parquet",
     .is_foreign = true,
     .has_only_int32 = true},
    {.value = DatasetFormat::kMds, .name = "mds", .is_foreign = true, .has_only_int32 = true},
    {.value = DatasetFormat::kDatatrove, .name = "datatrove", .is_foreign = true},
    {.value = DatasetFormat::kOlmo, .name = "olmo", .is_foreign = true}};

inline std::string_view name_of(DatasetFormat format) {
  return row_of(kDatasetFormats, format).name;
}
inline bool has_index(DatasetFormat format) { return row_of(kDatasetFormats, format).has_index; }
inline bool is_foreign(DatasetFormat format) { return row_of(kDatasetFormats, format).is_foreign; }
/// Whether it says where sequences begin.
inline bool has_sequences(DatasetFormat format) { return has_index(format) || is_foreign(format); }
inline bool is_fairseqs(DatasetFormat format) {
  return row_of(kDatasetFormats, format).is_fairseqs;
}
inline std::string extension_of(DatasetFormat format) {
  return std::string(row_of(kDatasetFormats, format).extension);
}

/// Whether `test(extension)` holds for that of any format.
template <typename Test>
bool any_extension(Test test) {
  return std::any_of(std::begin(kDatasetFormats), std::end(kDatasetFormats),
                     [&](const FormatRow& row) { return bool(test(std::string(row.extension))); });
}
inline bool is_extension(std::string_view suffix) {
  return any_extension([&](const std::string& extension) { return suffix == extension; });
}

/// By the code that an index stores.
enum class IdType : uint8_t {
  kUint8 = 1,
  kInt8 = 2,
  kInt16 = 3,
  kInt32 = 4,
  kInt64 = 5,
  kUint16 = 8,
  kUint32 = 9,
  kUint64 = 10,
};

struct IdTypeRow {
  IdType value;
  std::string_view name;
  size_t size;
  bool is_signed = false;
  bool is_offered = false;
};

constexpr IdTypeRow kIdTypes[] = {
    {.value = IdType::kUint16, .name = "uint16", .size = 2, .is_offered = true},
    {.value = IdType::kInt32, .name = "int32", .size = 4, .is_signed = true, .is_offered = true},
    {.value = IdType::kUint32, .name = "uint32", .size = 4, .is_offered = true},
    {.value = IdType::kUint8, .name = "uint8", .size = 1},
    {.value = IdType::kInt8, .name = "int8", .size = 1, .is_signed = true},
    {.value = IdType::kInt16, .name = "int16", .size = 2, .is_signed = true},
    {.value = IdType::kInt64, .name = "int64", .size = 8, .is_signed = true},
    {.value = IdType::kUint64, .name = "uint64", .size = 8}};

inline std::string_view name_of(IdType type) { return row_of(kIdTypes, type).name; }
inline size_t size_of(IdType type) { return row_of(kIdTypes, type).size; }
inline bool is_signed(IdType type) { return row_of(kIdTypes, type).is_signed; }
/// Of those that are not negative, and that int64 holds.
uint64_t highest_value(IdType type);
/// These throw an Error for a name that is unknown.
DatasetFormat format_named(std::string_view name);
IdType id_type_named(std::string_view name);
int64_t read_id(const char* from, IdType type);

/// The type that the format's own tools would pick, or the `wanted` one. Throws a UsageError if
/// that is too small or the format lacks it.
IdType choose_id_type(DatasetFormat format, uint64_t vocabulary_size, std::optional<IdType> wanted);

/// An index's header, and where its arrays lie.
struct IndexLayout {
  static constexpr size_t kLongestHeader = 48;

  DatasetFormat format = DatasetFormat::kMegatron;
  IdType type = IdType::kUint16;
  uint64_t sequences = 0;
  uint64_t documents = 0;  ///< For fairseq, one a sequence.
  bool has_modes = false;  ///< Megatron's optional byte per sequence.

  /// Lazy datasets store each id plus this.
  int64_t id_bias() const { return format == DatasetFormat::kLazy ? 1 : 0; }
  size_t length_size() const { return format == DatasetFormat::kLazy ? 8 : 4; }
  /// The bytes of data that one unit of an offset stands for.
  size_t offset_unit() const { return format == DatasetFormat::kLazy ? size_of(type) : 1; }

  uint64_t lengths_at() const;
  uint64_t offsets_at() const;
  uint64_t documents_at() const { return offsets_at() + 8 * sequences; }
  uint64_t file_size() const;

  std::string header() const;

  /// From the first kLongestHeader bytes of a file, or all of a shorter one. The formats share
  /// their magic, so the size tells them apart. Throws an Error if it fits neither.
  static IndexLayout parse(std::string_view head, uint64_t file_size);
  /// Whether those bytes start as an index does, even a damaged one.
  static bool has_magic(std::string_view head);
};

}  // namespace tokmill
