#pragma once

#include "lib/models/model.hpp"

namespace tokmill {

/// BPE whose atoms are raw bytes. takes_raw_bytes() must hold.
std::unique_ptr<Model> make_byte_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary);

/// BPE whose atoms are characters, with affixes, byte fallback and an unknown token.
std::unique_ptr<Model> make_character_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary);

}  // namespace tokmill
