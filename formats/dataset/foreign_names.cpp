#include "formats/dataset/foreign_names.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

std::string part_suffix(DatasetFormat format, uint64_t number, uint64_t count) {
  constexpr Named<DatasetFormat> kExtensions[] = {{DatasetFormat::kHf, "arrow"},
                                                  {DatasetFormat::kParquet, "parquet"},
                                                  {DatasetFormat::kDatatrove, "ds"},
                                                  {DatasetFormat::kOlmo, "npy"}};
  if (format == DatasetFormat::kMds) return fmt::format("/shard.{:05}.mds", number);
  return fmt::format("/data-{:05}-of-{:05}.{}", number, count, row_of(kExtensions, format).name);
}

bool is_foreign_suffix(std::string_view suffix) {
  constexpr std::string_view kPart = "/data-#-of-#.";
  constexpr std::string_view kExtensions[] = {
      "arrow", "parquet", "ds", "ds.index", "ds.metadata", "ds.loss", "npy", "csv.gz", "mask"};
  constexpr std::string_view kOthers[] = {"/shard.#.mds", "/index.json", "/state.json",
                                          "/dataset_info.json"};
  std::string form;  // With a # for each number.
  for (const char c : suffix) {
    const bool is_digit = c >= '0' && c <= '9';
    if (!is_digit || !form.ends_with('#')) form += is_digit ? '#' : c;
  }
  if (!form.starts_with(kPart)) return std::ranges::count(kOthers, form) > 0;
  return std::ranges::count(kExtensions, form.substr(kPart.size())) > 0;
}

}  // namespace tokmill
