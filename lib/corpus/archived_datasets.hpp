#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lib/corpus/inputs.hpp"

namespace tokmill {

/// Does for a tar archive what settle_saved_dataset() does for a folder. A state.json may come
/// after the files that it governs, and by then they have been read. If they were not the right
/// ones in the right order, that is an Error. Paths are ARCHIVE/NAME.
class ArchivedDatasets {
 public:
  explicit ArchivedDatasets(const InputOptions& options) : options_(options) {}

  /// For each entry that is no folder, whether or not it is included.
  void note_entry(const std::string& path);
  /// Takes in a state.json or dataset_dict.json. False if it is not the datasets library's.
  bool read_notes(const std::string& path, std::string_view text);
  /// Whether the file only describes a dataset that is known by now.
  bool is_notes(const std::string& path) const;
  /// For each member, in reading order, once it has its role. Leaves it out if it is not listed.
  void settle(Input& member);
  /// Throws an Error if a file or split that is listed has not come.
  void check_complete() const;
  /// The warnings since the last call.
  std::vector<std::string> take_doubts();

 private:
  struct Dataset {
    std::string state_path;
    std::map<std::string, size_t> places;  // Of each file in the list.
    size_t next_place = 0;                 // Those before it can no longer be read in order.
  };

  struct PastMember {
    uint64_t number;
    bool was_read;
  };
  using Past = std::multimap<std::string, PastMember>;

  void add_dataset(const std::string& folder, Dataset dataset);
  void check_member(Dataset& dataset, const std::string& path, bool is_read);
  void remember(const std::string& path, bool was_read);

  const InputOptions& options_;
  std::map<std::string, Dataset> datasets_;    // By folder, with a slash at its end.
  std::map<std::string, std::string> splits_;  // Each folder, and the dataset_dict.json above it.
  std::set<std::string> present_;              // The entries that a state.json may list.
  Past past_;
  uint64_t settled_ = 0;
  std::optional<Past::iterator> replaceable_;  // See remember().
  std::vector<std::string> doubts_;
};

}  // namespace tokmill
