#include "formats/dataset/manifest.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/dataset/foreign_names.hpp"

namespace tokmill {
namespace {

/// Without "changed_ns", which chmod and cp -p change too, and "commit", which moves with any file.
uint64_t hash_entry(Json entry, uint64_t seed) {
  if (entry.is_object()) entry.set("changed_ns", {});
  if (entry.is_object()) entry.erase("commit");
  return hash_bytes(entry.dump(), seed);
}

}  // namespace

std::string Manifest::dump() const {
  Json::Array files;
  for (const Output& output : outputs) {
    files.emplace_back(Json::Object{{"suffix", output.suffix},
                                    {"size", output.size},
                                    {"crc32", fmt::format("{:08x}", output.crc32)}});
  }
  Json root = Json::Object{{"format_version", kFormatVersion},
                           {"rules_revision", rules_revision},
                           {"tokenizer", tokenizer},
                           {"options", options},
                           {"counts", counts},
                           {"outputs", files},
                           {"inputs", inputs}};
  if (!shard.is_null()) root.set("shard", shard);
  if (!steps.empty()) root.set("steps", steps);
  if (!contents.empty()) root.set("contents", contents);
  if (!by_input.is_null()) root.set("by_input", by_input);
  return root.dump(true);
}

Manifest Manifest::parse(std::string_view text) {
  const Json root = Json::parse(text);
  if (const uint64_t version = root.at("format_version").count(); version > kFormatVersion) {
    throw Error("the manifest has format version {}, which needs a newer tokmill", version);
  }
  Manifest manifest{root["tokenizer"], root["options"], root["inputs"], root["counts"], {},
                    root["shard"]};
  manifest.rules_revision = root["rules_revision"].count_or(1);
  manifest.contents = root["contents"].string_or("");
  manifest.by_input = root["by_input"];
  if (!root["steps"].is_null()) manifest.steps = root["steps"].array();
  for (const Json& file : root.at("outputs").array()) {
    const std::string& suffix = file.at("suffix").string();
    const auto crc = parse_integer<uint32_t>(file.at("crc32").string(), 16);
    const bool is_beside = suffix.find_first_of("._") == 0 && suffix.find('/') == std::string::npos;
    if (!crc || !(is_beside || is_foreign_suffix(suffix))) {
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

void InputList::add(const Json& entry) {
  if (listed_.size() < kMostListed && entry["more_files"].is_null())
    return listed_.push_back(entry);
  others_ += entry["more_files"].count_or(1);
  hash_ = hash_entry(entry, hash_);
}

Json InputList::to_json() const {
  Json::Array all = listed_;
  if (others_ > 0)
    all.emplace_back(Json::Object{{"more_files", others_}, {"fingerprint", spell_hash(hash_)}});
  return all;
}

std::string fingerprint_of_inputs(const Json& inputs) {
  uint64_t hash = 0;
  if (!inputs.is_array()) return spell_hash(hash);
  for (const Json& entry : inputs.array()) hash = hash_entry(entry, hash);
  return spell_hash(hash);
}

}  // namespace tokmill
