#pragma once

#include <string>

namespace tokmill {

/// The linker's hash of the program or library that holds this code. Empty if it has none.
std::string build_id();

}  // namespace tokmill
