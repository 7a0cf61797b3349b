#include "formats/dataset/origins.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

struct OriginHeader {
  uint64_t line;
  uint64_t offset;
  uint32_t path_size;
  uint32_t fields_size;
};

}  // namespace

void Origin::append_to(Buffer<char>& entries) const {
  entries.append(
      bytes_of_value(OriginHeader{line, offset, uint32_t(path.size()), uint32_t(fields.size())}));
  entries.append(path);
  entries.append(fields);
}

Origin Origin::take(std::string_view& entries) {
  if (entries.empty()) return {};
  const auto need = [&](uint64_t size) {
    if (entries.size() < size) throw Error("an origin is cut short, so that layer is damaged");
  };
  need(sizeof(OriginHeader));
  const auto header = take_value<OriginHeader>(entries);
  need(uint64_t{header.path_size} + header.fields_size);
  const Origin origin{header.line, header.offset, entries.substr(0, header.path_size),
                      entries.substr(header.path_size, header.fields_size)};
  entries.remove_prefix(origin.path.size() + origin.fields.size());
  return origin;
}

void Origin::move_down(char* entry, uint64_t lines) {
  static_assert(offsetof(OriginHeader, line) == 0);
  store(entry, load<uint64_t>(entry) + lines);
}

void Origin::describe(Json& object) const {
  object.set("path", path.empty() ? Json() : Json(path));
  object.set("line", path.empty() ? Json() : Json(line));
  object.set("fields", Json::Verbatim{std::string(fields.empty() ? "{}" : fields)});
}

}  // namespace tokmill
