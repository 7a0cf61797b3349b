#include "lib/dataset/names.hpp"

#include <set>

#include "formats/base/error.hpp"
#include "formats/dataset/flat.hpp"
#include "formats/dataset/foreign_names.hpp"
#include "lib/dataset/stored_dataset.hpp"

namespace tokmill {
namespace {

std::string_view stem_of(std::string_view suffix) { return suffix.substr(0, suffix.rfind('.')); }

bool is_layer_suffix(std::string_view suffix) {
  return std::any_of(std::begin(kLayers), std::end(kLayers), [&](const Layer& layer) {
    return suffix == layer.stem() + ".bin" || suffix == layer.stem() + ".idx";
  });
}

/// Without a leading zero, a number is a date or an id, unless the count has come so far.
bool is_counted_to(const std::string& prefix, std::string_view suffix) {
  const std::string_view extension = suffix.substr(suffix.rfind('.'));
  return suffix.starts_with("_0") || status_of(fmt::format("{}_099999{}", prefix, extension));
}

}  // namespace

std::string numbered_suffix(uint64_t number, DatasetFormat format) {
  return fmt::format("_{:06}{}", number, extension_of(format));
}

bool is_numbered_suffix(std::string_view suffix) {
  const std::string_view stem = stem_of(suffix);
  const bool is_number =
      stem.starts_with('_') && stem.find_first_not_of("0123456789", 1) == stem.npos;
  // A seventh digit takes a million files. Longer numbers are dates, or somebody else's.
  const bool has_our_width = stem.size() == 7 || (stem.size() == 8 && stem[1] != '0');
  return is_number && has_our_width &&
         any_extension([&](const std::string& extension) { return suffix.ends_with(extension); });
}

bool is_output_suffix(std::string_view suffix) {
  return is_extension(suffix) || suffix == ".idx" || is_layer_suffix(suffix) ||
         is_numbered_suffix(suffix) || is_foreign_suffix(suffix);
}

bool is_neighbour(const std::string& prefix, std::string_view suffix) {
  const std::string own_prefix = prefix + std::string(stem_of(suffix));
  if (is_numbered_suffix(suffix)) return holds_dataset(own_prefix);
  return is_layer_suffix(suffix) && status_of(own_prefix + std::string(Manifest::kSuffix));
}

bool is_index(const std::string& path) {
  return IndexLayout::has_magic(read_head(path, IndexLayout::kLongestHeader));
}

std::vector<std::string> possible_owners(const std::string& path) {
  constexpr size_t kLongestSuffix = 40;
  std::vector<std::string> prefixes;
  for (size_t size = 1; size < std::min(path.size(), kLongestSuffix); ++size) {
    const size_t start = path.size() - size;
    if (is_output_suffix(std::string_view(path).substr(start)))
      prefixes.push_back(path.substr(0, start));
  }
  return prefixes;
}

UnlistedFiles find_unlisted(const std::string& prefix, const Manifest& manifest) {
  std::set<std::string_view> listed;
  for (const Manifest::Output& output : manifest.outputs) listed.insert(output.suffix);
  UnlistedFiles found;
  for (const std::string& suffix : suffixes_at(prefix)) {
    if (is_neighbour(prefix, suffix)) {
      if (is_numbered_suffix(suffix)) found.neighbours.push_back(suffix);
    } else if (listed.contains(suffix)) {
      continue;
    } else if (is_numbered_suffix(suffix)) {
      if (is_counted_to(prefix, suffix)) found.numbered.push_back(suffix);
    } else if (is_layer_suffix(suffix)) {
      const bool is_ours = is_index(fmt::format("{}{}.idx", prefix, stem_of(suffix)));
      (is_ours ? found.layers : found.doubtful).push_back(suffix);
    } else if (is_extension(suffix)) {
      found.doubtful.push_back(suffix);
    }
  }
  for (const std::string& name : suffixes_at(prefix + '/')) {
    const std::string suffix = '/' + name;
    if (listed.contains(suffix)) continue;
    if (is_foreign_suffix(suffix)) {
      found.in_folder.push_back(suffix);
    } else if (name.ends_with(".parquet") || name.ends_with(".ds") || name.ends_with(".npy")) {
      found.alike_in_folder.push_back(suffix);
    }
  }
  return found;
}

std::string describe_files(const std::string& prefix, const std::vector<std::string>& suffixes) {
  if (suffixes.size() == 1) return prefix + suffixes[0];
  return fmt::format("{}{} and {} more", prefix, suffixes[0], suffixes.size() - 1);
}

}  // namespace tokmill
