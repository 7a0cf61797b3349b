#include "lib/corpus/json/json_members.hpp"

#include "formats/base/json.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/json/json_string.hpp"

namespace tokmill {
namespace {

std::optional<std::string_view> last_member(std::string_view object, std::string_view name) {
  std::optional<std::string_view> found;
  Buffer<char> room;
  std::string ignored;
  JsonChildren children(object);
  while (const auto spelt = children.next()) {
    const auto value = children.next();
    if (decode_string(*spelt, room, ignored) == name) found = value;
  }
  return found;
}

}  // namespace

std::optional<std::string_view> find_member(std::string_view parent, std::string_view key) {
  if (!parent.starts_with('{')) return std::nullopt;
  std::optional<std::string_view> found = last_member(parent, key);
  for (size_t dot = key.find('.'); !found && dot != key.npos; dot = key.find('.', dot + 1)) {
    if (const auto inner = last_member(parent, key.substr(0, dot)))
      found = find_member(*inner, key.substr(dot + 1));
  }
  return found;
}

json_faults::Keys first_names(std::string_view object) {
  json_faults::Keys names;
  Buffer<char> room;
  std::string ignored;
  JsonChildren children(object);
  while (const auto spelt = children.next()) {
    names.emplace_back(decode_string(*spelt, room, ignored));
    if (names.size() > json_faults::kMostKeysShown) break;
    children.next();
  }
  return names;
}

std::string_view decode_in_place(std::span<char> string, std::string& surrogate) {
  constexpr size_t kEscapeSize = 6;
  std::span<char> rest = string.subspan(1);
  char* const begin = rest.data();
  char* end = begin;
  while (true) {
    const auto [read, written, closed] = unescape_json_string(rest);
    if (end != rest.data()) std::memmove(end, rest.data(), written);
    end += written;
    if (closed) return {begin, end};
    if (surrogate.empty()) surrogate.assign(&rest[read], kEscapeSize);
    end += utf8::kReplacement.copy(end, utf8::kReplacement.size());
    rest = rest.subspan(read + kEscapeSize);
  }
}

std::string_view decode_string(std::string_view spelling, Buffer<char>& room,
                               std::string& surrogate) {
  if (spelling.find('\\') == spelling.npos) return spelling.substr(1, spelling.size() - 2);
  room.recycle();
  room.append(spelling);
  return decode_in_place(room, surrogate);
}

void append_strict_json(std::string& out, std::string_view value) {
  Buffer<char> room;
  std::string ignored;
  // Outside strings, an N or an I can only begin one of Python's words.
  for (size_t at = 0; at < value.size();) {
    const char c = value[at];
    const bool is_word = c == 'N' || c == 'I' || value.substr(at).starts_with("-I");
    const size_t end = c == '"' || is_word ? scan_json_value(value, at).end : at + 1;
    if (c == '"') {
      append_json_string(out, decode_string(value.substr(at, end - at), room, ignored));
    } else if (is_word) {
      out += "null";
    } else if (c > ' ') {
      out += c;
    }
    at = end;
  }
}

}  // namespace tokmill
