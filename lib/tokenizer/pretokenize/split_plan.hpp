#pragma once

#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/pretokenize/automata/split_table.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"

namespace tokmill {

/// What runs one step of a pre-tokenizer, or several splits in a row: the step's own code, a
/// kernel, or a table.
using PlannedStep = std::variant<spec::PreTokenizer, KnownPattern, SplitTable>;

/// Gives the places where the model's ids are the same whether a piece is cut or not.
using FindFreeCuts = std::function<std::vector<Neighbours>()>;

/// Splits with a regex among them get a kernel if they mean the same as a known pattern, or else a
/// table if they can have one. A last table also makes the free cuts, since short pieces are more
/// often in the cache. Throws an Error for a malformed regex.
std::vector<PlannedStep> plan_steps(std::span<const spec::PreTokenizer> steps,
                                    const FindFreeCuts& find_free_cuts);

}  // namespace tokmill
