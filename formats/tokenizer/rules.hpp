#pragma once

#include <string_view>

#include "formats/base/names.hpp"

namespace tokmill {

/// Whose ids a model's files give.
enum class Rules {
  kFile,  ///< Those of its main file alone.
  kTransformers4,
  kTransformers5,
};

constexpr Named<Rules> kRules[] = {{Rules::kFile, "file"},
                                   {Rules::kTransformers4, "transformers4"},
                                   {Rules::kTransformers5, "transformers5"}};

inline std::string_view name_of(Rules rules) { return row_of(kRules, rules).name; }
/// Throws a UsageError for a name that is unknown.
Rules rules_named(std::string_view name);

}  // namespace tokmill
