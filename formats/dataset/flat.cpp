#include "formats/dataset/flat.hpp"

#include <array>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

/// Version 1.0, padded as numpy pads it.
std::string npy_header(IdType type, uint64_t ids) {
  constexpr std::string_view kMagic("\x93NUMPY\x01\x00", 8);
  constexpr uint16_t kTextSize = 128 - kMagic.size() - sizeof(uint16_t);
  const std::string text =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({},), }}",
                  size_of(type) == 1 ? '|' : '<', is_signed(type) ? 'i' : 'u', size_of(type), ids);
  std::string header(kMagic);
  append_value(header, kTextSize);
  return header + fmt::format("{:<{}}\n", text, kTextSize - 1);
}

std::string llmc_header(IdType type, uint64_t ids) {
  if (ids > INT32_MAX)
    throw Error("an llmc file holds at most {} ids; pass --max-tokens-per-file", INT32_MAX);
  // The magic and the version of GPT-2's files, or of Llama 3's.
  const bool is_wide = type == IdType::kUint32;
  const std::array<int32_t, 256> fields{is_wide ? 20240801 : 20240520, is_wide ? 7 : 1,
                                        int32_t(ids)};
  return std::string(bytes_of(fields));
}

}  // namespace

std::string flat_header(DatasetFormat format, IdType type, uint64_t ids) {
  if (format == DatasetFormat::kNpy) return npy_header(type, ids);
  return format == DatasetFormat::kLlmc ? llmc_header(type, ids) : "";
}

}  // namespace tokmill
