#include "lib/io/remote/remotes.hpp"

#include <fnmatch.h>

#include <set>

#include "lib/io/parallel.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

RemoteFiles list_in_order(Service& service, const std::string& start) {
  RemoteFiles files = service.list(start);
  std::ranges::sort(files, {}, &RemoteFile::name);
  return files;
}

/// As glob(3): each part of the pattern matches one part of a key, and no hidden one by a wildcard.
std::vector<Remotes::Match> match_glob(Service& service, const std::string& key) {
  const bool wants_folders = key.ends_with('/');
  const std::string pattern = key.substr(0, key.size() - wants_folders);
  const auto depth = size_t(std::ranges::count(pattern, '/'));
  std::map<std::pair<std::string, bool>, Remotes::Match>
      matches;  // A file and a folder may share a name.
  for (const auto& file : list_in_order(service, key.substr(0, key.find_first_of("*?[\\")))) {
    const std::string own = service.key_of(file->name());
    size_t end = own.find('/');
    for (size_t i = 0; i < depth && end != own.npos; ++i) end = own.find('/', end + 1);
    const bool is_folder = end != own.npos;
    const std::string start = own.substr(0, end);
    if (wants_folders && !is_folder) continue;
    if (fnmatch(pattern.c_str(), start.c_str(), FNM_PATHNAME | FNM_PERIOD) != 0) continue;
    Remotes::Match& match = matches[{wants_folders ? start + '/' : start, is_folder}];
    if (is_folder) match.folder = service.root() + start + '/';
    match.files.push_back(file);
  }
  std::vector<Remotes::Match> ordered;
  ordered.reserve(matches.size());
  for (auto& [start, match] : matches) ordered.push_back(std::move(match));
  return ordered;
}

std::vector<std::string> parts_of_key(const std::string& key) {
  std::vector<std::string> parts{""};
  for (const char c : key) c == '/' ? void(parts.emplace_back()) : parts.back().push_back(c);
  return parts;
}

/// The files that a glob matches in which ** stands for any number of folders.
std::vector<Remotes::Match> match_at_any_depth(Service& service, const std::string& key) {
  const std::vector<std::string> pattern = parts_of_key(key.ends_with("**") ? key + "/*" : key);
  std::vector<Remotes::Match> matches;
  for (const auto& file : list_in_order(service, key.substr(0, key.find_first_of("*?[\\")))) {
    std::set<size_t> used{0};  // How many parts of the pattern the key's parts so far may take.
    for (const std::string& part : parts_of_key(service.key_of(file->name()))) {
      std::set<size_t> next;
      for (const size_t at : used) {
        if (at == pattern.size()) continue;
        const bool is_any = pattern[at] == "**";
        if (is_any) used.insert(at + 1);
        if (fnmatch(pattern[at].c_str(), part.c_str(), FNM_PERIOD) == 0)
          next.insert(is_any ? at : at + 1);
      }
      used = std::move(next);
    }
    if (used.contains(pattern.size())) matches.push_back({.files = {file}});
  }
  return matches;
}

std::vector<Remotes::Match> expand_one(Service& service, const std::string& url) {
  const std::string key = service.key_of(url);
  const bool is_folder = !is_web_url(url) && (key.empty() || key.ends_with('/'));
  const auto file = is_folder ? nullptr : service.find(key);
  if (file != nullptr) return {{.files = {file}}};
  const std::string folder = is_folder ? key : key + '/';
  RemoteFiles files = list_in_order(service, folder);
  if (!files.empty()) return {{service.root() + folder, std::move(files)}};
  if (is_web_url(url)) throw Error("{}: there is no such file (HTTP 404)", without_secrets(url));
  if (key.find_first_of("*?[") == key.npos)
    throw Error("{}: there is no such file or folder; check the name", url);
  std::vector<Remotes::Match> matches = std::ranges::count(parts_of_key(key), "**") > 0
                                            ? match_at_any_depth(service, key)
                                            : match_glob(service, key);
  if (matches.empty())
    throw Error("{}: no file or folder matches; * stays within one folder, and ** does not", url);
  return matches;
}

}  // namespace

Service& Remotes::service_of(const std::string& url) {
  const bool is_hub = url.starts_with("hf://");
  const std::string root = is_web_url(url) ? ""
                           : is_hub        ? HubAddress::parse(url).root
                                           : Bucket::root_of(url);
  std::shared_ptr<Service>& service = services_[root];
  if (service != nullptr) return *service;
  service = root.empty() ? web_service(run_)
            : is_hub     ? hub_dataset(HubAddress::parse(url), pinned_, run_)
                         : std::make_shared<Bucket>(root, run_);
  return *service;
}

Bucket& Remotes::bucket_of(const std::string& url) {
  if (!url.starts_with("s3://"))
    throw UsageError("{}: a dataset can be only on a disk, or in s3://", without_secrets(url));
  return static_cast<Bucket&>(service_of(url));
}

std::shared_ptr<const RemoteFile> Remotes::find(const std::string& url) {
  Service& service = service_of(url);
  return service.find(service.key_of(url));
}

std::vector<std::vector<Remotes::Match>> Remotes::expand(std::span<const std::string> urls) {
  constexpr size_t kConnections = 16;
  std::vector<Service*> services;
  for (const std::string& url : urls) services.push_back(&service_of(url));
  std::vector<std::vector<Match>> all(urls.size());
  in_parallel(urls.size(), kConnections,
              [&](size_t i) { all[i] = expand_one(*services[i], urls[i]); });
  return all;
}

}  // namespace tokmill
