#pragma once

#include <string>

#include "formats/dataset/manifest.hpp"

namespace tokmill {

/// Why the dataset at the prefix, whose manifest is `earlier`, is not the one that is wanted. Empty
/// if it is.
std::string find_outdated(const std::string& prefix, const Manifest& earlier,
                          const Manifest& wanted);

/// The same without a look at the files.
std::string find_changes(const Manifest& earlier, const Manifest& wanted);

/// Why --update could copy nothing from the earlier dataset. Empty if it can.
std::string find_unfit_for_update(const Manifest& earlier, const Manifest& wanted);

}  // namespace tokmill
