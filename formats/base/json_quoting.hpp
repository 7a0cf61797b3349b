#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace tokmill {

/// Unlike append_json_string(), it leaves invalid UTF-8 as it is, for a reader to find.
inline void append_raw_json_string(std::string& out, std::string_view text) {
  const auto is_marked = [](char c) { return uint8_t(c) < ' ' || c == '"' || c == '\\'; };
  out += '"';
  for (auto at = text.begin();; ++at) {
    const auto plain = at;
    at = std::find_if(at, text.end(), is_marked);
    out.append(plain, at);
    if (at == text.end()) break;
    if (*at == '\n' || *at >= ' ') {
      out += {'\\', *at == '\n' ? 'n' : *at};
    } else {
      out += {'\\', 'u', '0', '0', char('0' + (*at >> 4)), "0123456789abcdef"[*at & 15]};
    }
  }
  out += '"';
}

}  // namespace tokmill
