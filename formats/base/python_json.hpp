#pragma once

#include <string>
#include <string_view>

namespace tokmill {

/// Python writes JSON that strict parsers reject. This gives `json` with 0 for NaN, infinities and
/// numbers that may be too large, and with `stand_in` for lone surrogates. It sets `surrogate` to
/// the first of those, if it is empty.
std::string mend_python_json(std::string_view json, std::string_view stand_in,
                             std::string& surrogate);

}  // namespace tokmill
