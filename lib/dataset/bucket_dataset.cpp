#include "lib/dataset/bucket_dataset.hpp"

#include <deque>
#include <filesystem>

#include "formats/base/bytes.hpp"
#include "formats/dataset/foreign_names.hpp"
#include "formats/dataset/layers.hpp"
#include "lib/dataset/names.hpp"
#include "lib/io/checksum.hpp"
#include "lib/io/parallel.hpp"
#include "lib/io/remote/upload.hpp"
#include "lib/os/process.hpp"

namespace tokmill {
namespace {

constexpr size_t kConnections = 16;

/// Of all its files but the manifest, in the order in which they are to appear: an index says that
/// the rest is whole.
std::vector<std::string> suffixes_in_order(const Manifest& manifest) {
  std::vector<std::string> suffixes;
  const Json& counts = manifest.counts;
  if (counts["skipped_records"].count_or(0) + counts["repaired_records"].count_or(0) > 0)
    suffixes.emplace_back(Manifest::kErrorsSuffix);
  if (manifest.lists_removed()) suffixes.emplace_back(Manifest::kRemovedSuffix);
  for (const Manifest::Output& output : manifest.outputs) {
    if (is_output_suffix(output.suffix)) suffixes.push_back(output.suffix);
  }
  std::stable_partition(suffixes.begin(), suffixes.end(),
                        [](const auto& suffix) { return suffix != ".idx"; });
  return suffixes;
}

/// Numbered files with an index or a manifest of their own are other datasets.
std::vector<std::string> find_numbered(const std::set<std::string>& suffixes) {
  std::vector<std::string> found;
  for (const std::string& suffix : suffixes) {
    if (!is_numbered_suffix(suffix) || !suffix.starts_with("_0")) continue;
    const std::string stem = suffix.substr(0, suffix.rfind('.'));
    if (!suffixes.contains(stem + ".idx") &&
        !suffixes.contains(stem + std::string(Manifest::kSuffix)))
      found.push_back(suffix);
  }
  return found;
}

bool is_remote_index(const RemoteFile& file) {
  std::string head;
  file.fetch(0, IndexLayout::kLongestHeader, [&](std::string_view bytes) { head += bytes; });
  return IndexLayout::has_magic(head);
}

void download_file(const RemoteFile& remote, const std::string& path) {
  constexpr uint64_t kPart = uint64_t{32} << 20;
  const File file = File::created(path);
  const uint64_t size = remote.facts().size.value_or(0);
  in_parallel((size + kPart - 1) / kPart, kConnections, [&](size_t part) {
    uint64_t at = part * kPart;
    remote.fetch(at, at + kPart, [&](std::string_view bytes) {
      file.write_at(at, bytes);
      at += bytes.size();
    });
  });
}

}  // namespace

BucketDataset::BucketDataset(const std::string& url, Remotes& remotes, const RunOptions& run)
    : bucket_(remotes.bucket_of(url)), key_(bucket_.key_of(url)), run_(run) {
  if (key_.empty())
    throw UsageError("a dataset needs a prefix in its bucket, such as {}train", bucket_.root());
}

std::shared_ptr<const RemoteFile> BucketDataset::find(std::string_view suffix) const {
  return bucket_.find(key_ + std::string(suffix));
}

std::set<std::string> BucketDataset::list_suffixes() const {
  std::set<std::string> suffixes;
  for (const char* start : {".", "_", "/"}) {
    for (const auto& file : bucket_.list(key_ + start))
      suffixes.insert(bucket_.key_of(file->name()).substr(key_.size()));
  }
  return suffixes;
}

/// The files of layers, which an upload that broke off may have left without a manifest.
std::vector<std::string> BucketDataset::find_layers(const std::set<std::string>& suffixes) const {
  std::vector<std::string> found;
  for (const Layer& layer : kLayers) {
    const bool is_own_dataset = suffixes.contains(layer.stem() + std::string(Manifest::kSuffix));
    if (is_own_dataset || !suffixes.contains(layer.stem() + ".idx")) continue;
    const auto index = find(layer.stem() + ".idx");
    if (index != nullptr && is_remote_index(*index))
      found.insert(found.end(), {layer.stem() + ".bin", layer.stem() + ".idx"});
  }
  return found;
}

void BucketDataset::check_can_replace(DatasetFormat format, bool forces) const {
  Upload::check_allowed(bucket_, key_ + ".bin");
  if (!is_foreign(format) || forces) return;
  const Manifest earlier = read_manifest().value_or(Manifest());
  for (const std::string& suffix : list_suffixes()) {
    if (!is_foreign_suffix(suffix) || earlier.find(suffix) != nullptr) continue;
    throw Error(
        "no manifest lists {}{}{}, which may be another program's; choose another prefix, or pass "
        "--force",
        bucket_.root(), key_, suffix);
  }
}

std::optional<Manifest> BucketDataset::read_manifest() const {
  const std::string key = key_ + std::string(Manifest::kSuffix);
  const HttpResponse response = bucket_.ask(bucket_.root() + key_, {Bucket::target(key)});
  if (Bucket::lacks_object(response)) return std::nullopt;
  if (!response.is_success()) bucket_.refuse(bucket_.root() + key_, response);
  try {
    return Manifest::parse(response.body);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool BucketDataset::has_files(const Manifest& manifest) const {
  return std::ranges::all_of(manifest.outputs, [&](const Manifest::Output& output) {
    const auto file = find(output.suffix);
    return file != nullptr && file->facts().size == output.size;
  });
}

void BucketDataset::download(const std::string& local_prefix) const {
  const std::string url = bucket_.root() + key_;
  const auto manifest_file = find(Manifest::kSuffix);
  const std::string text = manifest_file != nullptr ? manifest_file->read_all() : "";
  const Manifest manifest =
      text.empty() ? Manifest() : with_place(url, [&] { return Manifest::parse(text); });
  if (text.empty() && !find_layers(list_suffixes()).empty())
    throw Error("{} has layers but no manifest, so its upload has not finished", url);
  if (is_foreign(format_of(manifest)))
    throw Error("{} is in the {} format, which tokmill does not read; copy it with a client of S3",
                url, name_of(format_of(manifest)));
  for (const std::string& suffix :
       text.empty() ? std::vector<std::string>{".bin", ".idx"} : suffixes_in_order(manifest)) {
    const auto remote = find(suffix);
    const Manifest::Output* listed = manifest.find(suffix);
    if (remote == nullptr && listed == nullptr && !text.empty()) continue;
    if (remote == nullptr) throw Error("{}{}: there is no such file", url, suffix);
    run_.detail("downloading " + remote->name());
    download_file(*remote, local_prefix + suffix);
    if (listed == nullptr) continue;
    const Checksum sum = Checksum::of(File(local_prefix + suffix), run_.threads);
    if (sum != Checksum{listed->crc32, listed->size})
      throw Error("{}{} does not have the checksum that its manifest gives", url, suffix);
  }
  if (!text.empty()) File::created(local_prefix + std::string(Manifest::kSuffix)).write_at(0, text);
}

void BucketDataset::upload(const std::string& local_prefix, const Manifest& manifest) const {
  std::vector<std::string> suffixes = suffixes_in_order(manifest);
  std::erase_if(suffixes, [&](const std::string& suffix) {
    return manifest.find(suffix) == nullptr && !status_of(local_prefix + suffix);
  });
  suffixes.emplace_back(Manifest::kSuffix);
  std::deque<Upload> uploads;
  uint64_t total = 0;
  for (const std::string& suffix : suffixes)
    total += uploads.emplace_back(bucket_, key_ + suffix, local_prefix + suffix).size();
  uint64_t sent = 0;
  for (Upload& each : uploads) {
    each.send_parts([&](uint64_t size) {
      sent += size;
      run_.progress(sent, total);
    });
  }

  std::set<std::string> present = list_suffixes();
  const auto remove = [&](const std::string& suffix) {
    if (present.erase(suffix) > 0) bucket_.remove(key_ + suffix);
  };
  std::vector<std::string> old = suffixes_in_order(read_manifest().value_or(Manifest()));
  std::ranges::copy(find_layers(present), std::back_inserter(old));
  if (std::ranges::any_of(suffixes, is_numbered_suffix))
    std::ranges::copy(find_numbered(present), std::back_inserter(old));
  old.emplace_back(Manifest::kErrorsSuffix);
  remove(std::string(Manifest::kSuffix));
  remove(".idx");
  for (auto suffix = old.rbegin(); suffix != old.rend(); ++suffix) {
    // In a folder, other files than the index say that it is whole.
    const bool is_replaced = std::ranges::count(suffixes, *suffix) > 0 && !suffix->starts_with('/');
    if (!is_replaced) remove(*suffix);
  }
  for (Upload& each : uploads) each.finish();
}

StagingFolder::StagingFolder(const std::string& parent, const std::string& output)
    : path_(fmt::format("{}/tokmill-{}-{:016x}", parent, this_user(), hash_bytes(output))) {
  create_folder(parent);
  if (!make_private_folder(path_))
    throw IoError("{}: cannot create the folder, or it is another user's; see --temp-dir", path_);
}

StagingFolder::~StagingFolder() {
  std::error_code is_not_empty;
  std::filesystem::remove(path_, is_not_empty);
}

void StagingFolder::clear() const {
  std::error_code ignored;
  for (const std::string& name : suffixes_at(path_ + '/'))
    std::filesystem::remove_all(prefix(name), ignored);
}

}  // namespace tokmill
