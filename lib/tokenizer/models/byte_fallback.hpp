#pragma once

#include <algorithm>
#include <array>

#include "formats/tokenizer/spelling.hpp"
#include "formats/tokenizer/vocabulary.hpp"

namespace tokmill {

/// The tokens `<0x00>` to `<0xFF>`, which spell what a model has no other token for.
class ByteFallback {
 public:
  ByteFallback(const Vocabulary& vocabulary, bool enabled) {
    for (unsigned byte = 0; byte < 256; ++byte)
      ids_[byte] = enabled ? vocabulary.find(byte_token(uint8_t(byte))) : kNoToken;
  }

  bool spells(std::string_view bytes) const {
    return std::all_of(bytes.begin(), bytes.end(), [&](char c) { return id_of(c) != kNoToken; });
  }
  TokenId id_of(char byte) const { return ids_[uint8_t(byte)]; }
  size_t missing() const { return size_t(std::count(ids_.begin(), ids_.end(), kNoToken)); }

 private:
  std::array<TokenId, 256> ids_{};
};

}  // namespace tokmill
