#include "lib/encode/up_to_date.hpp"

#include "formats/base/error.hpp"
#include "lib/io/checksum.hpp"
#include "lib/pipeline/checkpoints.hpp"

namespace tokmill {
namespace {

/// A file that was touched after the manifest was written has to show that it is unchanged.
bool outputs_are_intact(const std::string& prefix, const Manifest& manifest) {
  const auto written = status_of(prefix + std::string(Manifest::kSuffix));
  return written && !manifest.outputs.empty() &&
         std::all_of(manifest.outputs.begin(), manifest.outputs.end(),
                     [&](const Manifest::Output& output) {
                       const std::string path = prefix + output.suffix;
                       const auto status = status_of(path);
                       if (!status || status->size != output.size) return false;
                       return status->changed_ns <= written->changed_ns ||
                              Checksum::of(File(path)).crc32 == output.crc32;
                     });
}

/// For two lists that differ.
std::string describe_changed_inputs(const Json& earlier, const Json& wanted) {
  const size_t common =
      earlier.is_array() ? std::min(earlier.array().size(), wanted.array().size()) : 0;
  for (size_t i = 0; i < common; ++i) {
    const Json& before = earlier.array()[i];
    const Json& now = wanted.array()[i];
    if (!now["path"].is_string() || before["path"] != now["path"]) break;
    if (before["size"] != now["size"] || before["modified_ns"] != now["modified_ns"])
      return fmt::format("the input {} has changed its size or time", now["path"].string());
  }
  return "the inputs have changed";
}

/// Why the same input would now give other ids.
std::string find_other_rules(const Manifest& earlier, const Manifest& wanted) {
  if (earlier.rules_revision != wanted.rules_revision)
    return "it was made by another release, whose ids may differ";
  if (!earlier.steps.empty()) return "it was made by another command";
  for (const char* key : {"fingerprint", "rules"}) {
    if (earlier.tokenizer[key] != wanted.tokenizer[key]) return "the tokenizer has changed";
  }
  return "";
}

std::string describe_other_options(const Json& earlier, const Json& wanted) {
  const std::string changed = list_differences(earlier, wanted);
  return changed.empty() ? "" : fmt::format("the options have changed ({})", changed);
}

std::string find_other_inputs(const Manifest& earlier, const Manifest& wanted) {
  if (wanted.contents.empty()) {
    const bool are_same =
        fingerprint_of_inputs(earlier.inputs) == fingerprint_of_inputs(wanted.inputs);
    return are_same ? "" : describe_changed_inputs(earlier.inputs, wanted.inputs);
  }
  if (earlier.contents.empty()) return "it was made without --compare content";
  return earlier.contents == wanted.contents ? "" : "the inputs have changed";
}

}  // namespace

std::string find_changes(const Manifest& earlier, const Manifest& wanted) {
  for (std::string reason : {find_other_rules(earlier, wanted), find_other_inputs(earlier, wanted),
                             describe_other_options(earlier.options, wanted.options)}) {
    if (!reason.empty()) return reason;
  }
  for (const char* key : {"job", "index", "count"}) {
    if (earlier.shard[key] != wanted.shard[key]) return "it is a shard of another job";
  }
  return "";
}

std::string find_outdated(const std::string& prefix, const Manifest& earlier,
                          const Manifest& wanted) {
  std::string reason = find_changes(earlier, wanted);
  if (!reason.empty()) return reason;
  return outputs_are_intact(prefix, earlier) ? "" : "its files are missing or were changed";
}

std::string find_unfit_for_update(const Manifest& earlier, const Manifest& wanted) {
  Json options = wanted.options;
  options.set("ignores_files", earlier.options["ignores_files"]);
  for (std::string reason :
       {find_other_rules(earlier, wanted), describe_other_options(earlier.options, options)}) {
    if (!reason.empty()) return reason;
  }
  if (earlier.by_input.is_null()) return "its manifest does not say what each input has given";
  if (earlier.contents.empty() != wanted.contents.empty())
    return "it was made with another --compare";
  if (is_foreign(format_of(wanted))) return "tokmill does not read that format";
  return "";
}

}  // namespace tokmill
