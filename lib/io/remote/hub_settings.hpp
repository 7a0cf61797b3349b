#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tokmill {

/// What huggingface_hub reads from the environment.
struct HubSettings {
  std::string endpoint;  ///< Without a last slash.
  std::string cache;
  bool offline = false;

  static HubSettings from_environment();
};

/// The header with the user's token, unless there is none, or it is not to be sent.
std::vector<std::string> hub_authorization();

bool is_commit(std::string_view revision);

}  // namespace tokmill
