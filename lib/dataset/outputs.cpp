#include "lib/pipeline/outputs.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/pipeline/error_log.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> temporaries_of(const std::string& prefix,
                                        std::span<const std::string> suffixes) {
  const std::string checkpoint = prefix + std::string(Publisher::kCheckpoint);
  std::vector<std::string> paths{checkpoint, checkpoint + std::string(Publisher::kTemporary)};
  for (const std::string& suffix : suffixes)
    paths.push_back(prefix + suffix + std::string(Publisher::kTemporary));
  paths.push_back(prefix + std::string(Publisher::kLock));
  return paths;
}

}  // namespace

void check_prefix(const std::string& prefix) {
  const fs::path name = fs::path(prefix).filename();
  if (name.empty() || name == "." || name == ".." || prefix == "-") {
    throw UsageError("-o takes a prefix for file names, such as {}",
                     (fs::path(prefix == "-" ? "data" : prefix) / "train").native());
  }
}

std::optional<Manifest> earlier_manifest(const std::string& prefix) {
  try {
    return read_manifest(prefix);
  } catch (const Error&) {
    return std::nullopt;  // It is about to be replaced.
  }
}

std::vector<std::string> dataset_suffixes(const std::string& prefix) {
  std::vector<std::string> suffixes{std::string(Manifest::kSuffix), std::string(ErrorLog::kSuffix),
                                    ".npy"};
  for (const std::string_view stem : {{}, StoredDataset::kOffsets, StoredDataset::kBoundaries}) {
    for (const char* suffix : {".bin", ".idx", ".documents"})
      suffixes.push_back(std::string(stem) + suffix);
  }
  const Manifest earlier = earlier_manifest(prefix).value_or(Manifest());
  for (const Manifest::Output& output : earlier.outputs) suffixes.push_back(output.suffix);
  return suffixes;
}

void retire_dataset(Publisher& publisher) {
  publisher.retire(".idx");
  // Backwards, so that an index goes before its data.
  const Manifest earlier = earlier_manifest(publisher.prefix()).value_or(Manifest());
  for (auto output = earlier.outputs.rbegin(); output != earlier.outputs.rend(); ++output)
    publisher.retire(output->suffix);
}

void keep_outputs_apart(const std::string& prefix, std::span<const std::string> suffixes,
                        bool has_run, std::vector<Input>& inputs) {
  std::vector<std::string> paths = temporaries_of(prefix, suffixes);
  const size_t temporaries = paths.size();
  for (const std::string& suffix : suffixes) paths.push_back(prefix + suffix);
  for (size_t i = 0; i < (has_run ? paths.size() : temporaries); ++i) {
    const auto output = status_of(paths[i]);
    if (!output) continue;
    std::erase_if(inputs, [&](const Input& input) {
      return input.in_folder && output->same_file(input.status);
    });
  }
  refuse_to_overwrite(inputs, paths);
}

void remove_leftovers(FileSystem& file_system, const std::string& prefix,
                      std::span<const std::string> suffixes) {
  const std::vector<std::string> paths = temporaries_of(prefix, suffixes);
  if (std::none_of(paths.begin(), paths.end(), status_of)) return;
  try {
    const Publisher lock(file_system, prefix);
    std::for_each(paths.begin(), paths.end() - 1,
                  [&](const std::string& path) { file_system.remove(path); });
  } catch (const Error&) {
    return;  // The output itself is sound.
  }
}

}  // namespace tokmill
