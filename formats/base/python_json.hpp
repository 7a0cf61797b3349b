#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tokmill {

/// The value of the \uXXXX escape that starts a text, or more than 0xFFFF if there is none.
inline uint32_t escaped_unit(std::string_view at) {
  static constexpr auto kDigits = [] {
    std::array<uint32_t, 256> table{};
    table.fill(0x10000);
    for (uint32_t i = 0; i < 16; ++i)
      table[uint8_t("0123456789abcdef"[i])] = table[uint8_t("0123456789ABCDEF"[i])] = i;
    return table;
  }();
  if (at.size() < 6) return 0x10000;
  uint32_t unit = 0;
  for (size_t i = 2; i < 6; ++i) unit = unit << 4 | kDigits[uint8_t(at[i])];
  return at[0] == '\\' && at[1] == 'u' ? unit : 0x10000;
}

/// Whether it is a number or constant that Python reads and simdjson may not.
bool is_python_number(std::string_view word);

/// Python writes JSON that strict parsers reject. This gives `json` with 0 for NaN, infinities and
/// numbers that may be too large, and with `stand_in` for lone surrogates. It sets `surrogate` to
/// the first of those, if it is empty.
std::string mend_python_json(std::string_view json, std::string_view stand_in,
                             std::string& surrogate);

}  // namespace tokmill
