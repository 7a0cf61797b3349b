#include "lib/corpus/archived_datasets.hpp"

#include <utility>

#include "lib/corpus/companions.hpp"

namespace tokmill {
namespace {

/// With a slash at its end.
std::string folder_of_member(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1);
}

}  // namespace

void ArchivedDatasets::note_entry(const std::string& path) {
  if (path.ends_with(".arrow")) present_.insert(path);
}

bool ArchivedDatasets::read_notes(const std::string& path, std::string_view text) {
  if (!describes_saved_dataset(path, text)) return false;
  const std::string name = spell_name(path);
  const std::string folder = folder_of_member(path);
  const Json notes = with_place(name, [&] { return Json::parse(text); });
  if (path.ends_with("/state.json")) {
    if (!notes.contains("_data_files")) return false;
    Dataset dataset{name};
    for (const std::string& file : with_place(name, [&] { return list_saved_files(notes); }))
      dataset.places.emplace(folder + file, dataset.places.size());
    add_dataset(folder, std::move(dataset));
    return true;
  }
  if (!notes["splits"].is_array()) return false;
  const std::vector<std::string> splits = list_saved_splits(notes);
  for (const std::string& split : splits) splits_.emplace(folder + split + '/', name);
  if (splits.size() > 1 && options_.include.empty()) {
    doubts_.push_back(describe_joined_splits(splits, folder.substr(0, folder.size() - 1)) +
                      "; for just one, choose its files with --include");
  }
  return true;
}

bool ArchivedDatasets::is_notes(const std::string& path) const {
  return is_saved_notes(path) && datasets_.contains(folder_of_member(path));
}

void ArchivedDatasets::settle(Input& member) {
  const std::string& path = member.path;
  const auto is_read = [&] { return member.role != Input::Role::kIgnored; };
  for (size_t slash = path.find('/'); slash != path.npos; slash = path.find('/', slash + 1)) {
    const auto above = datasets_.find(path.substr(0, slash + 1));
    if (above == datasets_.end()) continue;
    Dataset& dataset = above->second;
    if (!dataset.places.contains(path) && must_be_listed(options_, path)) member.ignore(kNotListed);
    check_member(dataset, path, is_read());
  }
  remember(path, is_read());
}

void ArchivedDatasets::check_complete() const {
  for (const auto& [folder, dataset] : datasets_) {
    for (const auto& [path, place] : dataset.places) {
      if (!present_.contains(path))
        throw Error("{}: {}", dataset.state_path, describe_missing_file(path));
    }
  }
  for (const auto& [folder, notes_path] : splits_) {
    if (!datasets_.contains(folder))
      throw Error("{}: {}", notes_path, describe_missing_split(folder + "state.json"));
  }
}

std::vector<std::string> ArchivedDatasets::take_doubts() { return std::exchange(doubts_, {}); }

/// Checks the members of its folder that came before its state.json.
void ArchivedDatasets::add_dataset(const std::string& folder, Dataset dataset) {
  std::map<uint64_t, Past::const_iterator> in_order;
  for (auto at = past_.lower_bound(folder); at != past_.end(); ++at) {
    if (!at->first.starts_with(folder)) break;
    in_order.emplace(at->second.number, at);
  }
  for (const auto& [number, member] : in_order)
    check_member(dataset, member->first, member->second.was_read);
  datasets_.insert_or_assign(folder, std::move(dataset));
}

void ArchivedDatasets::check_member(Dataset& dataset, const std::string& path, bool is_read) {
  const auto refuse = [&](std::string_view cause) {
    throw Error("{}: {} {}; unpack the archive, and name the dataset's folder", dataset.state_path,
                spell_name(path), cause);
  };
  const auto listed = dataset.places.find(path);
  if (listed == dataset.places.end()) {
    const bool is_unwanted = must_be_listed(options_, path) || is_saved_notes(path);
    if (is_read && is_unwanted) refuse("is not listed, but comes earlier and has been read");
    return;
  }
  if (!is_read) refuse("is listed, but has been left out");
  if (listed->second < dataset.next_place) refuse("does not come in the order of the list");
  dataset.next_place = listed->second + 1;
  present_.insert(path);
}

/// An archive may hold many millions of texts. Of those, the first few and the latest are kept.
/// The latest is enough if the files of a folder come together, as tar writes them.
void ArchivedDatasets::remember(const std::string& path, bool was_read) {
  constexpr size_t kMostKept = 4096;
  const bool is_arrow = path.ends_with(".arrow");
  if (!is_arrow && !was_read) return;
  const auto added = past_.emplace(path, PastMember{settled_++, was_read});
  if (is_arrow || past_.size() <= kMostKept) return;
  if (replaceable_) past_.erase(*replaceable_);
  replaceable_ = added;
}

}  // namespace tokmill
