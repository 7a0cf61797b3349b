#pragma once

#include <cstdlib>
#include <string>

namespace tokmill {

/// A variable that is empty counts as not set.
inline std::string environment(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

}  // namespace tokmill
