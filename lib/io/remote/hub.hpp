#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/io/remote/http.hpp"
#include "lib/io/remote/hub_settings.hpp"
#include "lib/io/run_options.hpp"

namespace tokmill {

/// A model on the Hugging Face hub, seen through the cache that Hugging Face's own tools use. All
/// that it says of its files is of one commit.
class HubModel {
 public:
  struct Lookup {
    std::optional<std::string> path;
    /// Not empty if the cache has neither the file nor word of its absence, and the hub is not to
    /// be asked, or does not answer for a model that the cache serves: the reason for that.
    std::string unknown_since;
  };

  /// Whether `name` has the form [OWNER/]MODEL[/FOLDER...][@REVISION].
  static bool is_name(std::string_view name);

  HubModel(std::string_view name, const RunOptions& run);

  /// Downloads the file if need be. Throws an Error if the hub fails or refuses.
  Lookup find(std::string_view name);

 private:
  /// A file that the model lacks, and the folder of the cache that is to say so.
  struct Absence {
    std::string file;
    std::string_view folder;
  };

  std::string in_cache(std::string_view kind, const std::string& file) const;
  std::optional<Lookup> find_cached(const std::string& file) const;
  Lookup download(const std::string& file);
  HttpResponse ask(const std::string& revision, const std::string& file) const;
  void record_absences();

  const RunOptions& run_;
  HubSettings settings_ = HubSettings::from_environment();
  std::string model_;
  std::string subfolder_;  // With a last slash, unless it is empty.
  std::string revision_ = "main";
  std::string folder_;
  std::string commit_;      // Empty until the cache or the hub has named it.
  bool is_pinned_ = false;  // Something has been said of that commit, so no other may follow.
  bool has_file_ = false;   // One has been found.
  bool has_downloaded_ = false;
  std::string unreachable_;      // Why the hub is not to be asked.
  std::vector<Absence> absent_;  // Not yet marked so in the cache.
};

}  // namespace tokmill
