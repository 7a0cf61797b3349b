#include "formats/dataset/checkpoint.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

std::string sealed(std::string_view line) {
  return fmt::format("{}\n{}\n", line, fingerprint_of(line));
}

}  // namespace

std::string Checkpoint::dump() const {
  return sealed(
      Json(Json::Object{{"format_version", kFormatVersion}, {"job", job}, {"state", state}})
          .dump());
}

Checkpoint Checkpoint::parse(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  if (text != sealed(line)) throw Error("the checkpoint is damaged");
  const Json root = Json::parse(line);
  if (root.at("format_version").count() > kFormatVersion)
    throw Error("the checkpoint is from a newer tokmill");
  return {root.at("job"), root.at("state")};
}

}  // namespace tokmill
