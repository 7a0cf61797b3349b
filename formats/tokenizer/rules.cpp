#include "formats/tokenizer/rules.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

Rules rules_named(std::string_view name) {
  const Named<Rules>* row = row_named(kRules, name);
  if (row == nullptr)
    throw UsageError("{} is not one of file|transformers4|transformers5", quote(name));
  return row->value;
}

}  // namespace tokmill
