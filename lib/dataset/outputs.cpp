#include "lib/dataset/outputs.hpp"

#include <filesystem>

#include "formats/base/error.hpp"
#include "formats/dataset/checkpoint.hpp"
#include "formats/dataset/flat.hpp"
#include "formats/dataset/foreign_names.hpp"
#include "lib/dataset/names.hpp"
#include "lib/dataset/reader.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

/// As when x.offsets is asked for beside a dataset x that has offsets, or the other way round.
void refuse_to_damage_others(const std::string& prefix, const std::string& path) {
  if (!status_of(path)) return;
  for (const std::string& other : possible_owners(path)) {
    if (other == prefix) continue;
    const Manifest manifest = earlier_manifest(other).value_or(Manifest());
    for (const Manifest::Output& output : manifest.outputs) {
      if (other + output.suffix != path) continue;
      throw UsageError("{} is part of the dataset {}, and is not overwritten; choose another name",
                       path, other);
    }
  }
}

/// Even one that is damaged, or of a later release.
bool is_manifest(const std::string& path) {
  return read_head(path, 64).find("\"format_version\"") != std::string::npos;
}

/// Backwards, so that an index goes before its data, and a count of files has no gap.
void retire_unlisted(Publisher& publisher, const std::vector<std::string>& suffixes,
                     const RunOptions& run) {
  if (suffixes.empty()) return;
  for (auto suffix = suffixes.rbegin(); suffix != suffixes.rend(); ++suffix)
    publisher.retire(*suffix);
  run.note(fmt::format("{}: left from an earlier dataset, and to be replaced or removed",
                       describe_files(publisher.prefix(), suffixes)));
}

/// Throws an Error if numbered files would remain that look like part of the new dataset.
void check_numbered_files(const std::string& prefix, const DatasetShape& shape,
                          const UnlistedFiles& unlisted) {
  const bool is_numbered = shape.has_numbered_files();
  if (is_numbered && !unlisted.neighbours.empty()) {
    throw UsageError(
        "the numbered files would overwrite another dataset, {}, or be mixed up with it; choose "
        "another name",
        describe_files(prefix, unlisted.neighbours));
  }
  // Only a job that writes numbered files has been asked to replace any.
  if (!is_numbered && !unlisted.numbered.empty()) {
    throw Error(
        "no manifest lists {}, which would look like part of this dataset; if they are left from "
        "an earlier run, remove them, and otherwise choose another name",
        describe_files(prefix, unlisted.numbered));
  }
}

/// A run that failed while it published has left its checkpoint, and no manifest.
bool was_writing(const Publisher& publisher, DatasetFormat format) {
  try {
    const Checkpoint checkpoint = Checkpoint::parse(publisher.read_checkpoint().value_or(""));
    return checkpoint.job["options"]["format"] == Json(name_of(format));
  } catch (const Error&) {
    return false;
  }
}

void check_folder(const Publisher& publisher, DatasetFormat format, const UnlistedFiles& unlisted,
                  bool forces) {
  const std::string& prefix = publisher.prefix();
  if (const auto status = status_of(prefix); status && !status->is_folder)
    throw UsageError("{} is a file, and this format is a folder; choose another name", prefix);
  if (unlisted.in_folder.empty() || forces || was_writing(publisher, format)) return;
  throw Error(
      "no manifest lists {}, which may be another program's; choose another folder, or replace "
      "them with --force",
      describe_files(prefix, unlisted.in_folder));
}

bool will_write(const DatasetShape& shape, std::span<const Layer> layers, std::string_view suffix) {
  if (shape.ids_per_file > 0 || is_foreign(shape.format)) return false;
  if (suffix == extension_of(shape.format)) return true;
  return std::ranges::any_of(layers, [&](const Layer& layer) {
    return layer != kIdsLayer && suffix.starts_with(layer.stem() + '.');
  });
}

}  // namespace

void check_prefix(const std::string& prefix) {
  refuse_mangled_url(prefix);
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
  std::vector<std::string> suffixes{std::string(Manifest::kSuffix),
                                    std::string(Manifest::kErrorsSuffix)};
  for (const FormatRow& format : kDatasetFormats) {
    if (format.extension != ".bin") suffixes.emplace_back(format.extension);
  }
  for (const char* suffix : {".bin", ".idx", ".documents"}) {
    suffixes.emplace_back(suffix);
    for (const Layer& layer : kLayers) suffixes.push_back(layer.stem() + suffix);
  }
  const Manifest earlier = earlier_manifest(prefix).value_or(Manifest());
  for (const Manifest::Output& output : earlier.outputs) {
    if (is_numbered_suffix(output.suffix) || is_foreign_suffix(output.suffix))
      suffixes.push_back(output.suffix);
  }
  for (std::string& suffix : suffixes_at(prefix)) {
    if (!suffix.ends_with(Publisher::kTemporary)) continue;
    suffix.resize(suffix.size() - Publisher::kTemporary.size());
    if (suffix.starts_with('.') && is_foreign_suffix('/' + suffix.substr(1)))
      suffixes.push_back('/' + suffix.substr(1));
    // A dataset whose own prefix ends in such a number has begun an index or a list of errors too.
    const std::string own_prefix = prefix + suffix.substr(0, suffix.rfind('.'));
    const bool is_anothers =
        status_of(own_prefix + ".idx.tmp") || status_of(own_prefix + ".errors.jsonl.tmp");
    if (is_numbered_suffix(suffix) && !is_anothers) suffixes.push_back(suffix);
  }
  return suffixes;
}

Publisher::Options dataset_publishing(const std::string& prefix, Publisher::Guard guard) {
  const std::string checkpoint = prefix + std::string(Publisher::kCheckpoint);
  guard(checkpoint);
  const bool has_begun = has_temporary_ids(prefix);
  if (!has_begun &&
      !Checkpoint::kStart.starts_with(read_head(checkpoint, Checkpoint::kStart.size())))
    throw Error("{} is not tokmill's, but its name is needed; choose another output", checkpoint);
  const auto whole_guard = [prefix, spare = std::move(guard)](const std::string& path) {
    spare(path);
    refuse_to_damage_others(prefix, path);
  };
  // Publishing begins by removing the manifest.
  const bool has_manifest = status_of(prefix + std::string(Manifest::kSuffix)).has_value();
  return {.guard = whole_guard, .resumes = true, .takes_back = !has_manifest};
}

void retire_dataset(Publisher& publisher, const DatasetShape& shape, std::span<const Layer> layers,
                    bool forces, const RunOptions& run) {
  const std::string& prefix = publisher.prefix();
  const Manifest earlier = earlier_manifest(prefix).value_or(Manifest());
  const UnlistedFiles unlisted = find_unlisted(prefix, earlier);
  check_numbered_files(prefix, shape, unlisted);
  if (is_foreign(shape.format)) {
    check_folder(publisher, shape.format, unlisted, forces);
    if (!unlisted.alike_in_folder.empty()) {
      run.warn(fmt::format("a reader of the folder may take {} for part of this dataset",
                           describe_files(prefix, unlisted.alike_in_folder)));
    }
    retire_unlisted(publisher, unlisted.in_folder, run);
  }

  const bool has_old_index = is_index(prefix + ".idx");
  if (is_manifest(prefix + std::string(Manifest::kSuffix))) publisher.retire(Manifest::kSuffix);
  if (has_old_index) publisher.retire(".idx");
  if (earlier.lists_removed()) publisher.retire(Manifest::kRemovedSuffix);
  retire_unlisted(publisher, unlisted.layers, run);
  retire_unlisted(publisher, unlisted.numbered, run);
  for (auto output = earlier.outputs.rbegin(); output != earlier.outputs.rend(); ++output) {
    if (is_output_suffix(output->suffix) && !is_neighbour(prefix, output->suffix))
      publisher.retire(output->suffix);
  }
  for (const std::string& suffix : unlisted.doubtful) {
    if (will_write(shape, layers, suffix)) continue;
    if (suffix == ".bin" && has_old_index) {
      publisher.retire(suffix);
    } else {
      run.warn(fmt::format("{} is no part of this dataset; if an earlier run left it, remove it",
                           prefix + suffix));
    }
  }
}

void refuse_to_empty(const std::string& output) {
  throw Error(
      "the input holds no document, or only bad ones or those that are filtered out, so {} stays "
      "as it is; --force replaces it "
      "with an empty one",
      output);
}

void refuse_to_empty_dataset(const std::string& prefix) {
  const std::optional<Manifest> earlier = earlier_manifest(prefix);
  if (earlier) {
    if (earlier->counts["tokens"] != Json(0)) refuse_to_empty(prefix);
    return;
  }
  for (const std::string& suffix : suffixes_at(prefix)) {
    const bool holds_ids = is_extension(suffix) || is_numbered_suffix(suffix);
    if (holds_ids && !is_neighbour(prefix, suffix)) refuse_to_empty_file(prefix + suffix);
  }
}

void refuse_to_empty_file(const std::string& path) {
  if (status_of(path).value_or(FileStatus()).size > 0) refuse_to_empty(path);
}

void remove_leftovers(const std::string& prefix, Publisher::Guard guard, const RunOptions& run) {
  const std::vector<std::string> suffixes = dataset_suffixes(prefix);
  const std::vector<std::string> paths = Publisher::temporaries_of(prefix, suffixes);
  if (std::none_of(paths.begin(), paths.end(), status_of)) return;
  try {
    Publisher publisher(prefix, dataset_publishing(prefix, std::move(guard)), run);
    publisher.start_afresh();
    for (const std::string& suffix : suffixes) publisher.remove_leftover(suffix);
  } catch (const Error&) {
    return;  // The output itself is sound.
  }
}

}  // namespace tokmill
