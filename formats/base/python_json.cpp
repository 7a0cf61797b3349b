#include "formats/base/python_json.hpp"

#include "formats/base/strings.hpp"

namespace tokmill {

bool is_python_number(std::string_view word) {
  if (word == "NaN" || word == "Infinity" || word == "-Infinity") return true;
  double value = 0;
  const bool numeric = word.find_first_not_of("+-.0123456789eE") == word.npos;
  const bool may_overflow = word.size() > 18 || word.find_first_of("eE") != word.npos;
  return numeric && may_overflow &&
         std::from_chars(word.data(), word.data() + word.size(), value).ptr ==
             word.data() + word.size();
}

std::string mend_python_json(std::string_view json, std::string_view stand_in,
                             std::string& surrogate) {
  std::string out;
  for (bool in_string = false; !json.empty();) {
    size_t size = 1;
    std::string_view replacement;
    if (json[0] == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      size = std::max<size_t>(1, std::min(json.find_first_of(",:[]{}\" \t\r\n"), json.size()));
      if (is_python_number(json.substr(0, size))) replacement = "0";
    } else if (const uint32_t unit = escaped_unit(json); unit >> 11 == 0xD800 >> 11) {
      const bool paired = unit < 0xDC00 && escaped_unit(json.substr(6)) >> 10 == 0xDC00 >> 10;
      size = paired ? 12 : 6;
      if (!paired) replacement = stand_in;
      if (!paired && surrogate.empty()) surrogate = json.substr(0, size);
    } else if (json[0] == '\\') {
      size = std::min<size_t>(2, json.size());
    }
    out += replacement.empty() ? json.substr(0, size) : replacement;
    json.remove_prefix(size);
  }
  return out;
}

}  // namespace tokmill
