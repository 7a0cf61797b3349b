#include "lib/io/checksum.hpp"

#include <isa-l/crc.h>
#include <zlib.h>

#include "formats/base/error.hpp"
#include "lib/io/parallel.hpp"

namespace tokmill {
namespace {

template <typename Readable>
Checksum sum_range(Readable& file, uint64_t offset, uint64_t size) {
  Checksum sum;
  read_in_blocks(file, offset, size, [&](std::string_view bytes) { sum.append(bytes); });
  return sum;
}

}  // namespace

Checksum Checksum::of(std::string_view bytes) {
  Checksum sum;
  sum.append(bytes);
  return sum;
}

Checksum Checksum::of(const File& file, unsigned threads) {
  constexpr uint64_t kLeastStretch = uint64_t{1} << 20;
  const uint64_t size = file.status().size;
  std::vector<Checksum> sums(std::clamp<uint64_t>(size / kLeastStretch, 1, threads));
  const uint64_t stretch = size / sums.size();
  in_parallel(sums.size(), [&](size_t i) {
    sums[i] = sum_range(file, i * stretch, i + 1 < sums.size() ? stretch : size - i * stretch);
  });
  Checksum whole;
  for (const Checksum sum : sums) whole.append(sum);
  return whole;
}

Checksum Checksum::of(const File& file, uint64_t offset, uint64_t size) {
  return sum_range(file, offset, size);
}

Checksum Checksum::of(OutputFile& file, uint64_t offset, uint64_t size) {
  return sum_range(file, offset, size);
}

void Checksum::check(OutputFile& file, uint64_t offset) const {
  try {
    if (of(file, offset, size) == *this) return;
  } catch (const IoError&) {
    throw;  // The next try may read them.
  } catch (const Error&) {
    throw Error("its temporary files are missing or cut short");
  }
  throw Error("its temporary files are damaged");
}

void Checksum::append(std::string_view bytes) {
  if (bytes.empty()) return;
  crc32 =
      crc32_gzip_refl(crc32, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  size += bytes.size();
}

void Checksum::append(Checksum next) {
  crc32 = uint32_t(crc32_combine(crc32, next.crc32, z_off_t(next.size)));
  size += next.size;
}

}  // namespace tokmill
