#pragma once

#include <string>

#include "formats/tokenizer/transformers/recipe.hpp"

/// Whether parts of two recipes give the same ids. Parts that are spelled differently count as the
/// same only where that is certain.
namespace tokmill::transformers {

bool same_normalizer(const Recipe& a, const Recipe& b);
bool same_pre_tokenizer(const Recipe& a, const Recipe& b);
bool same_model(const Recipe& a, const Recipe& b);
bool same_framing(const Recipe& a, const Recipe& b);
/// Whether `b` has this added token of `a`, with its id, and matches it in the same places.
bool has_same_token(const Recipe& a, const spec::AddedToken& token, const Recipe& b);

/// What differs, for a message that calls them Transformers 4 and 5. Empty if nothing does.
std::string describe_differences(const Recipe& in_4, const Recipe& in_5);

/// Of all that bears on ids, except the tables.
uint64_t hash_recipe(const Recipe& recipe);

}  // namespace tokmill::transformers
