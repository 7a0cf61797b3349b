#include "formats/base/error.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

/// C0 and C1 controls, and the marks that reorder the text around them.
bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || (c >= 0x202A && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069);
}

void append_as_hex(std::string& out, std::string_view bytes) {
  for (const char byte : bytes) out += fmt::format("\\x{:02x}", uint8_t(byte));
}

std::string escape(std::string_view text, bool keep_layout) {
  std::string out;
  while (!text.empty()) {
    const auto [code, size] = utf8::decode_checked(text);
    if (code == utf8::kInvalid) {
      append_as_hex(out, text.substr(0, size));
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

std::string one_line(std::string_view text) { return escape(text, false); }

std::string spell_name(std::string_view path) {
  if (utf8::find_invalid(path) == path.npos && path.find("\\x") == path.npos)
    return std::string(path);
  std::string out;
  while (!path.empty()) {
    const auto [code, size] = utf8::decode_checked(path);
    if (code == utf8::kInvalid) {
      append_as_hex(out, path.substr(0, size));
    } else {
      out += code == '\\' ? "\\\\" : path.substr(0, size);
    }
    path.remove_prefix(size);
  }
  return out;
}

}  // namespace tokmill
