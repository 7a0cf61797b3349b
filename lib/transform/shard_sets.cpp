#include "lib/transform/shard_sets.hpp"

#include <map>
#include <set>

#include "formats/base/error.hpp"
#include "lib/corpus/sharding.hpp"

namespace tokmill {
namespace {

std::set<std::string> shards_of(const std::string& prefix) {
  std::set<std::string> shards;
  for (const std::string& suffix : suffixes_at(prefix)) {
    if (!suffix.ends_with(Manifest::kSuffix)) continue;
    const std::string found = prefix_of(prefix + suffix);
    if (found != prefix && job_prefix(found) == prefix) shards.insert(found);
  }
  return shards;
}

/// A glob may match the files of datasets, or their prefixes.
std::vector<std::string> expand_datasets(const std::string& pattern) {
  if (holds_dataset(pattern)) return {pattern};
  for (const std::string_view suffix : {{}, std::string_view(".idx"), Manifest::kSuffix}) {
    const std::string glob = pattern + std::string(suffix);
    std::vector<std::string> matches = expand_glob(glob);
    if (matches[0] != glob || status_of(glob)) return matches;
  }
  return {pattern};
}

struct Member {
  size_t place;  // Among the datasets.
  Shard share;
};

void check_complete(std::span<const Member> members, std::span<const StoredDataset> datasets) {
  const auto name = [&](size_t i) { return datasets[members[i].place].prefix; };
  const uint64_t count = members[0].share.count;
  for (size_t i = 0; i < std::max<uint64_t>(count, members.size()); ++i) {
    if (i < members.size() && members[i].share.index == i) continue;
    if (i < members.size() && members[i].share.index < i)
      throw Error("shard {} of {} is repeated: {} and {}", i - 1, count, name(i - 1), name(i));
    std::string hint = "wait for its task, or run it again";
    for (const StoredDataset& other : datasets) {
      if (!other.manifest || other.manifest->shard["index"] != Json(i)) continue;
      const bool is_same_release =
          other.manifest->rules_revision == datasets[members[0].place].manifest->rules_revision;
      hint =
          other.prefix +
          (is_same_release
               ? " is from another job, whose release, options, number of shards, or inputs' "
                 "names, sizes or times differ; if it belongs here, pass --force"
               : " is from another job, by a release that may cut the inputs elsewhere; make all "
                 "shards with one release");
    }
    throw Error("shard {} of {} is missing from the job of {}; {}", i, count, name(0), hint);
  }
}

void check_fields_were_seen(std::span<const Member> members,
                            std::span<const StoredDataset> datasets) {
  std::map<std::string, size_t> misses;
  size_t with_records = 0;
  for (const Member& member : members) {
    const Json& unseen = datasets[member.place].manifest->shard["unseen_fields"];
    if (!unseen.is_array()) continue;
    ++with_records;
    for (const Json& name : unseen.array()) ++misses[name.string()];
  }
  for (const auto& [name, count] : misses) {
    if (count == with_records) throw Error("{}", describe_unseen_field(name, ""));
  }
}

}  // namespace

std::string job_prefix(const std::string& prefix) {
  const std::string stem =
      prefix.substr(0, prefix.size() - std::min(prefix.size(), Shard().name("").size()));
  return is_shard_file(stem, prefix + '.') ? stem : prefix;
}

std::vector<std::string> find_prefixes(std::span<const std::string> patterns,
                                       const std::string& output) {
  std::vector<std::string> paths;
  for (const std::string& pattern : patterns) {
    const std::vector<std::string> matches = expand_datasets(pattern);
    paths.insert(paths.end(), matches.begin(), matches.end());
  }
  std::vector<std::string> prefixes;
  std::set<std::string> spellings;  // Of the last prefix.
  for (const std::string& path : paths) {
    const std::string prefix = prefix_of(path, true);
    const bool is_last = !prefixes.empty() && prefixes.back() == prefix;
    if (!is_last) spellings.clear();
    if (spellings.insert(path).second && is_last && path != prefix) continue;
    const std::set<std::string> shards =
        !holds_dataset(prefix) || prefix == output ? shards_of(prefix) : std::set<std::string>();
    prefixes.insert(prefixes.end(), shards.begin(), shards.end());
    if (shards.empty()) prefixes.push_back(prefix);
  }
  return prefixes;
}

bool order_shards(std::vector<StoredDataset>& datasets) {
  std::map<std::string, std::vector<Member>> jobs;
  for (size_t i = 0; i < datasets.size(); ++i) {
    if (!datasets[i].manifest || datasets[i].manifest->shard.is_null()) continue;
    with_place(datasets[i].prefix + std::string(Manifest::kSuffix), [&] {
      const Json& shard = datasets[i].manifest->shard;
      const Shard share{shard.at("index").count(), shard.at("count").count()};
      if (share.index >= share.count) throw Error("its shard is malformed");
      jobs[fmt::format("{} {}", shard.at("job").string(), share.count)].push_back({i, share});
    });
  }
  const std::vector<StoredDataset> given = datasets;
  std::map<std::string, std::string> first_by_prefix;
  for (const auto& [job, members] : jobs) {
    std::vector<Member> sorted = members;
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](auto& a, auto& b) { return a.share.index < b.share.index; });
    check_complete(sorted, given);
    check_fields_were_seen(sorted, given);
    const std::string& first = given[sorted[0].place].prefix;
    if (const auto [other, is_new] = first_by_prefix.emplace(job_prefix(first), first); !is_new)
      throw Error(
          "{} is from another job than {}, at the same prefix; remove the shards of the earlier "
          "one",
          first, other->second);
    for (size_t i = 0; i < members.size(); ++i) datasets[members[i].place] = given[sorted[i].place];
  }
  return jobs.size() == 1 && jobs.begin()->second.size() == datasets.size();
}

}  // namespace tokmill
