#include "formats/dataset/manifest.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {

std::string Manifest::dump() const {
  Json::Array files;
  for (const Output& output : outputs) {
    files.emplace_back(Json::Object{{"suffix", output.suffix},
                                    {"size", output.size},
                                    {"crc32", fmt::format("{:08x}", output.crc32)}});
  }
  Json root = Json::Object{{"format_version", kFormatVersion},
                           {"tokenizer", tokenizer},
                           {"options", options},
                           {"counts", counts},
                           {"outputs", files},
                           {"inputs", inputs}};
  if (!shard.is_null()) root.set("shard", shard);
  if (!steps.empty()) root.set("steps", steps);
  return root.dump(true);
}

Manifest Manifest::parse(std::string_view text) {
  const Json root = Json::parse(text);
  if (const uint64_t version = root.at("format_version").count(); version > kFormatVersion) {
    throw Error("the manifest has format version {}, which needs a newer tokmill", version);
  }
  Manifest manifest{root["tokenizer"], root["options"], root["inputs"], root["counts"], {},
                    root["shard"]};
  if (!root["steps"].is_null()) manifest.steps = root["steps"].array();
  for (const Json& file : root.at("outputs").array()) {
    const std::string& suffix = file.at("suffix").string();
    const auto crc = parse_integer<uint32_t>(file.at("crc32").string(), 16);
    if (!crc || suffix.find_first_of("._") != 0 || suffix.find('/') != std::string::npos) {
      throw Error("the entry for the output {} is malformed", quote(suffix));
    }
    manifest.outputs.push_back({suffix, file.at("size").count(), *crc});
  }
  return manifest;
}

const Manifest::Output* Manifest::find(std::string_view suffix) const {
  const auto found = std::find_if(outputs.begin(), outputs.end(),
                                  [&](const Output& output) { return output.suffix == suffix; });
  return found != outputs.end() ? &*found : nullptr;
}

DatasetFormat format_of(const Manifest& manifest) {
  return format_named(manifest.options["format"].string_or("megatron"));
}

}  // namespace tokmill
