#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tokmill {

/// A model on the Hugging Face hub, seen through the cache that Hugging Face's own tools use.
class HubModel {
 public:
  /// Whether `name` has the form [OWNER/]MODEL[@REVISION].
  static bool is_name(std::string_view name);

  explicit HubModel(std::string_view name);

  /// The path of a file that the cache holds.
  std::optional<std::string> cached(std::string_view file) const;

  /// The same, after downloading it if need be. Gives nothing if the model has no such file, or
  /// HF_HUB_OFFLINE is set. Throws an Error if the hub cannot be reached or refuses.
  std::optional<std::string> fetch(std::string_view file);

  bool offline() const { return offline_; }

 private:
  std::string model_;
  std::string revision_;
  std::string folder_;
  std::string commit_;  // Empty until the cache or the hub has named it.
  bool offline_;
};

}  // namespace tokmill
