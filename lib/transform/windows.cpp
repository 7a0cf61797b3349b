#include "lib/transform/windows.hpp"

#include <algorithm>

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

WindowShape window_shape_in(const Json& object) {
  return {object["max_length"].count_or(0), object["stride"].count_or(0)};
}

std::vector<WindowShape> windows_in(const Json& options) {
  std::vector<WindowShape> found;
  if (options.contains("windows")) {
    for (const Json& each : options["windows"].array()) found.push_back(window_shape_in(each));
  } else if (!options.contains("chat")) {  // A conversation is never cut into windows.
    found.push_back(window_shape_in(options));
  }
  std::erase_if(found, [](WindowShape shape) { return shape.length == 0; });
  return found;
}

}  // namespace

std::vector<WindowShape> windows_of(const StoredDataset& dataset) {
  if (!dataset.manifest) return {};
  return with_place(dataset.prefix + std::string(Manifest::kSuffix),
                    [&] { return windows_in(dataset.manifest->options); });
}

void carry_windows(std::span<const StoredDataset> sources, Json& options) {
  std::vector<WindowShape> all;
  for (const StoredDataset& source : sources) {
    for (const WindowShape shape : windows_of(source)) {
      if (std::ranges::count(all, shape) == 0) all.push_back(shape);
    }
  }
  if (all == windows_in(options)) return;
  Json::Array listed;
  for (const WindowShape shape : all)
    listed.emplace_back(Json::Object{{"max_length", shape.length}, {"stride", shape.stride}});
  options.set("windows", std::move(listed));
}

}  // namespace tokmill
