#include "lib/io/file_cache.hpp"

#include <filesystem>
#include <random>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/io/parallel.hpp"
#include "lib/os/environment.hpp"
#include "lib/os/limits.hpp"
#include "lib/os/mapping.hpp"
#include "lib/os/table.hpp"

namespace tokmill {
namespace {

/// Only files that start so are ever removed, since the user may name any folder.
constexpr std::string_view kCachePrefix = "tokmill-compiled-";

/// On a network, another machine could replace the file, and a mapping would then fail.
Frozen<char> map_or_read(const File& file) {
  if (file.is_on_local_disk()) {
    const auto mapping = std::make_shared<const Mapping>(file);
    return {mapping->bytes(), mapping};
  }
  Table<char> bytes(file.status().size);
  file.read_at(0, bytes);
  return freeze(std::move(bytes));
}

/// Empty if there is none. The XDG specification says to ignore a relative path.
std::string user_cache_folder() {
  const std::string named = environment("XDG_CACHE_HOME");
  if (named.starts_with('/')) return named + "/tokmill";
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.cache/tokmill";
}

}  // namespace

uint64_t hash_in_parallel(std::string_view bytes, unsigned threads) {
  constexpr size_t kBlock = size_t{2} << 20;
  constexpr unsigned kMostThreads = 4;  // More take longer to start than they save.
  std::vector<uint64_t> hashes((bytes.size() + kBlock - 1) / kBlock);
  in_parallel(hashes.size(), std::min(threads, kMostThreads),
              [&](size_t i) { hashes[i] = hash_bytes(bytes.substr(i * kBlock, kBlock)); });
  return hash_bytes(bytes_of(hashes));
}

std::optional<FileCache> FileCache::of_user(const RunOptions& run) {
  const std::string size = environment("TOKMILL_CACHE_SIZE", "1G");
  const std::optional<double> bytes = parse_size(size);
  if (!bytes)
    throw UsageError("TOKMILL_CACHE_SIZE is {}, not a size such as 0, 500M or 2G", quote(size));
  const std::string folder = environment("TOKMILL_CACHE_DIR", user_cache_folder());
  if (*bytes < 1 || folder.empty()) return std::nullopt;
  return FileCache(folder, uint64_t(std::min(*bytes, 0x1p62)), run);
}

std::string FileCache::path_of(uint64_t key) const {
  return fmt::format("{}/{}{:016x}", folder_, kCachePrefix, key);
}

uint64_t FileCache::checksum(uint64_t key, std::string_view contents) const {
  return hash_bytes(bytes_of_value(hash_in_parallel(contents, run_.threads)), key);
}

std::optional<Frozen<char>> FileCache::find(uint64_t key) const {
  const std::string path = path_of(key);
  const std::optional<FileStatus> status = status_of(path);
  if (!status || !status->is_regular) return std::nullopt;
  try {
    const Frozen<char> bytes = map_or_read(File(path));
    const std::string_view file(bytes.data(), bytes.size());
    if (file.size() < sizeof(uint64_t)) throw Error("{} is cut short", path);
    const std::string_view contents = file.substr(0, file.size() - sizeof(uint64_t));
    if (!file.substr(contents.size()).starts_with(bytes_of_value(checksum(key, contents))))
      throw Error("{} is damaged", path);
    std::error_code read_only;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(),
                                     read_only);
    return Frozen<char>(contents, bytes.holder());
  } catch (const Error& error) {
    run_.detail(error.what());
    return std::nullopt;
  }
}

bool FileCache::prepare() const {
  try {
    create_folder(folder_);
    File::temporary(folder_);
    return true;
  } catch (const Error& error) {
    run_.detail(error.what());
    return false;
  }
}

void FileCache::add(uint64_t key, std::string_view contents) const {
  const uint64_t size = contents.size() + sizeof(uint64_t);
  const std::string path = path_of(key);
  const std::string temporary = fmt::format("{}.{:08x}.tmp", path, std::random_device()());
  try {
    const uint64_t most = std::min(most_bytes_, file_size_limit());
    make_room(size <= most ? size : 0);
    if (size > most)
      throw Error("{} is not kept, as it has {} bytes, and the limit is {}", path, size, most);
    {
      const std::unique_ptr<OutputFile> file = real_file_system().open(temporary);
      file->write_at(0, contents);
      file->write_at(contents.size(), bytes_of_value(checksum(key, contents)));
    }
    // Running jobs have it mapped, so nothing may write over it.
    using enum std::filesystem::perms;
    std::error_code has_no_modes;
    std::filesystem::permissions(temporary, owner_write | group_write | others_write,
                                 std::filesystem::perm_options::remove, has_no_modes);
    // Without a sync, a power cut may leave it damaged, which the checksum then shows.
    real_file_system().rename(temporary, path);
    run_.detail("wrote " + path);
  } catch (const Error& error) {
    try_to_remove(temporary.c_str());
    run_.detail(error.what());
  }
}

/// What a killed process has left counts like any other file, and goes in its turn.
void FileCache::make_room(uint64_t bytes) const {
  const std::string prefix = fmt::format("{}/{}", folder_, kCachePrefix);
  std::vector<std::tuple<int64_t, uint64_t, std::string>> files;
  for (const std::string& suffix : suffixes_at(prefix)) {
    const std::optional<FileStatus> status = status_of(prefix + suffix);
    if (status && status->is_regular)
      files.emplace_back(status->modified_ns, status->size, prefix + suffix);
  }
  std::sort(files.rbegin(), files.rend());
  for (const auto& [modified, size, path] : files) {
    bytes += size;
    if (bytes > most_bytes_) try_to_remove(path.c_str());
  }
}

}  // namespace tokmill
