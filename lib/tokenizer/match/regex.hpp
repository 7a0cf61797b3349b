#pragma once

#include "lib/tokenizer/match/matcher.hpp"

namespace tokmill {

/// Runs the pattern on RE2 where RE2 can express it, and on Oniguruma otherwise.
std::unique_ptr<Matcher> compile_regex(const spec::Pattern& pattern);

/// Always Oniguruma, the reference's own engine.
std::unique_ptr<Matcher> compile_backtracking_regex(const spec::Pattern& pattern);

}  // namespace tokmill
