#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tokenizer/spec.hpp"

namespace tokmill {

/// What a tiktoken file does not hold, and its makers keep in their code.
struct KnownEncoding {
  std::string_view pattern;
  std::string_view eos_token;
  std::vector<spec::AddedToken> special_tokens;
};

/// `digest` is the sum of each token's hash, seeded with its rank.
std::optional<KnownEncoding> recognise_encoding(uint64_t digest);

/// The first special tokens of a tekken.json from before those were listed in it.
std::vector<std::string> early_tekken_tokens();

}  // namespace tokmill
