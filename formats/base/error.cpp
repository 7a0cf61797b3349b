#include "formats/base/error.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

/// C0 and C1 controls, and the marks that reorder the text around them.
bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x202A && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

std::string escape(std::string_view text, bool keep_layout) {
  std::string out;
  while (!text.empty()) {
    const auto [code, size] = utf8::decode_checked(text);
    if (code == utf8::kInvalid) {
      for (const char byte : text.substr(0, size)) out += fmt::format("\\x{:02x}", uint8_t(byte));
    } else if (!is_control(code) || (keep_layout && (code == '\n' || code == '\t'))) {
      out += text.substr(0, size);
    } else if (code == '\n') {
      out += "\\n";
    } else if (code < 0x80) {
      out += fmt::format("\\x{:02x}", uint32_t{code});
    } else {
      out += fmt::format("\\u{:04x}", uint32_t{code});
    }
    text.remove_prefix(size);
  }
  return out;
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 80;
  if (text.size() <= kLongest) return '"' + escape(text, false) + '"';
  return '"' + escape(text.substr(0, utf8::previous(text, kLongest + 1)), false) + "\"...";
}

std::string printable(std::string_view text) { return escape(text, true); }

}  // namespace tokmill
