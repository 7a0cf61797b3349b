#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The .idx files of Megatron and fairseq. docs/formats.md describes them.
namespace tokmill {

enum class DatasetFormat {
  kMegatron,
  kFairseq,
  kLazy,  ///< fairseq's older one, of its `lazy` and `cached` datasets.
  // Without an index:
  kFlat,
  kNpy,
  kLlmc,
};

inline bool has_index(DatasetFormat format) { return format < DatasetFormat::kFlat; }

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

std::string_view name_of(DatasetFormat format);
std::string_view name_of(IdType type);
size_t size_of(IdType type);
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
};

}  // namespace tokmill
