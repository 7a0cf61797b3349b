#include "formats/base/bytes.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "formats/base/error.hpp"

namespace tokmill {

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string spell_hash(uint64_t hash) { return fmt::format("xxh3:{:016x}", hash); }

}  // namespace tokmill
