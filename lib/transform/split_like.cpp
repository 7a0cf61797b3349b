#include "lib/transform/split_like.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/dataset/reader.hpp"

namespace tokmill {
namespace {

struct SplitPart {
  std::string prefix;
  Json step;
  uint64_t documents;

  /// As its command was given it.
  const std::string& source() const { return step.at("sources").array().at(0).string(); }
  bool is_of_same_split(const SplitPart& other) const {
    const auto is_same = [&](const char* key) { return step[key] == other.step[key]; };
    return is_same("ratios") && is_same("seed") && is_same("like") && is_same("sources");
  }
};

/// The datasets whose names start so, and that `split` has written.
std::vector<SplitPart> find_split_parts(const std::string& start) {
  std::vector<SplitPart> parts;
  for (const std::string& suffix : suffixes_at(start)) {
    if (!suffix.ends_with(Manifest::kSuffix)) continue;
    const std::string prefix = prefix_of(start + suffix);
    const std::optional<Manifest> manifest = earlier_manifest(prefix);
    if (manifest && !manifest->steps.empty() && manifest->steps.back()["command"] == Json("split"))
      parts.push_back({prefix, manifest->steps.back(), manifest->counts["documents"].count_or(0)});
  }
  return parts;
}

/// In the order in which `other` may be meant.
std::vector<SplitPart> find_parts_like(const std::string& other) {
  const std::string folder = other.substr(0, other.rfind('/') + 1);
  const std::vector<SplitPart> nearby = find_split_parts(folder.empty() ? "./" : folder);
  const auto is_other = [&](const std::string& prefix) {
    return absolute_path(prefix) == absolute_path(other);
  };
  const std::function<bool(const SplitPart&)> meanings[] = {
      [&](const SplitPart& part) {
        return absolute_path(part.prefix) ==
               absolute_path(split_prefix(other, part.step.at("name").string()));
      },
      [&](const SplitPart& part) { return is_other(part.source()); },
      [&](const SplitPart& part) { return is_other(part.prefix); }};
  std::vector<SplitPart> parts;
  for (const auto& fits : meanings) {
    if (parts.empty()) std::ranges::copy_if(nearby, std::back_inserter(parts), fits);
  }
  if (parts.empty() && !holds_dataset(other)) parts = find_split_parts(other + '/');
  return parts;
}

SplitRule rule_of(const std::string& other, std::span<const SplitPart> parts) {
  const Json& step = parts.front().step;
  SplitRule rule;
  for (const auto& [name, weight] : step.at("ratios").object()) {
    rule.shares.push_back({name, weight.real()});
    rule.expected.emplace_back();
    for (const SplitPart& part : parts) {
      if (part.step["name"] == Json(name)) rule.expected.back() = part.documents;
    }
  }
  for (const SplitPart& part : parts)
    rule.read.push_back(part.prefix + std::string(Manifest::kSuffix));
  const Json& seed = step.at("seed");
  rule.seed = seed.is_string() ? parse_integer<uint64_t>(seed.string()).value_or(0) : seed.count();
  if (step.contains("divided_by_crc32")) rule.guide_crc32 = step["divided_by_crc32"].count();
  rule.guide = step["like"].string_or(parts.front().source());
  // The name may be from another working folder.
  const std::filesystem::path beside =
      std::filesystem::path(other).replace_filename(std::filesystem::path(rule.guide).filename());
  if (!holds_dataset(rule.guide) && holds_dataset(beside)) rule.guide = beside;
  if (!holds_dataset(rule.guide))
    throw Error("--like needs {}, the whole dataset that was divided, which is gone", rule.guide);
  return rule;
}

}  // namespace

SplitRule find_rule_like(const std::string& other, std::vector<SplitShare> shares,
                         std::optional<uint64_t> seed) {
  const std::string prefix = prefix_of(other);
  const std::vector<SplitPart> parts = find_parts_like(prefix);
  const auto is_like_first = [&](const SplitPart& part) { return part.is_of_same_split(parts[0]); };
  if (parts.empty() || !std::ranges::all_of(parts, is_like_first)) {
    if (!shares.empty() && holds_dataset(prefix))
      return {std::move(shares), seed.value_or(0), prefix};
    throw Error(
        "{} split of {} lies beside it; give --like one of its parts, or pass the --ratios and "
        "--seed that it had",
        parts.empty() ? "no" : "more than one", prefix);
  }
  SplitRule rule = with_place(parts.front().prefix + std::string(Manifest::kSuffix),
                              [&] { return rule_of(prefix, parts); });
  if ((!shares.empty() && shares != rule.shares) || seed.value_or(rule.seed) != rule.seed) {
    throw UsageError("{} was made with other --ratios or another --seed; leave them out",
                     parts.front().prefix);
  }
  return rule;
}

}  // namespace tokmill
