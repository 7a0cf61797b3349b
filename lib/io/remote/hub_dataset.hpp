#pragma once

#include <map>

#include "lib/io/remote/service.hpp"

namespace tokmill {

/// Commits by the revision that they stand for, which is hf://datasets/OWNER/NAME@BRANCH.
using Commits = std::map<std::string, std::string>;

/// The start of hf://datasets/OWNER/NAME[@REVISION]/PATH.
struct HubAddress {
  std::string root;  ///< As written, up to the path, with a last slash.
  std::string dataset;
  std::string revision;  ///< Empty if none is named.

  /// Throws a UsageError.
  static HubAddress parse(std::string_view url);
};

/// Asks where the revision stands. All its files are of that commit, or of the one that `pinned`
/// has for it.
std::shared_ptr<Service> hub_dataset(const HubAddress& address, const Commits& pinned,
                                     const RunOptions& run);

/// The URL of the next page in a Link header. Empty if there is none.
std::string find_next_page(std::string_view links);

}  // namespace tokmill
