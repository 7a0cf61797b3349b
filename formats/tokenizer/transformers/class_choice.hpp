#pragma once

#include <string>

#include "formats/tokenizer/transformers/configs.hpp"

namespace tokmill::transformers {

/// The class that a version's AutoTokenizer picks, without "Fast". Empty for the plain one.
/// `is_byte_level` is of tokenizer.json.
std::string choose_class(const Configs& configs, Rules version, bool is_byte_level);

}  // namespace tokmill::transformers
