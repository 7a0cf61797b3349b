#include "lib/io/checksum.hpp"

#include <isa-l/crc.h>
#include <zlib.h>

namespace tokmill {

Checksum Checksum::of(std::string_view bytes) {
  Checksum sum;
  sum.append(bytes);
  return sum;
}

Checksum Checksum::of(const File& file) {
  Checksum sum;
  Buffer<char> chunk;
  for (const uint64_t size = file.status().size; sum.size < size;) {
    chunk.resize(std::min<uint64_t>(size - sum.size, 256 << 10));
    file.read_at(sum.size, chunk);
    sum.append(view(chunk));
  }
  return sum;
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
