#include "lib/io/hub.hpp"

#include <unistd.h>

#include <filesystem>
#include <random>

#include "formats/base/environment.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/io/file.hpp"
#include "lib/io/file_system.hpp"
#include "lib/io/http.hpp"

namespace tokmill {
namespace {

std::string home() {
  const std::string caches = environment("XDG_CACHE_HOME", environment("HOME", ".") + "/.cache");
  return environment("HF_HOME", caches + "/huggingface");
}

std::string trimmed_contents(const std::string& path) {
  return status_of(path) ? std::string(trim(view(read_file(path)))) : "";
}

std::string access_token() {
  std::string token(trim(environment("HF_TOKEN")));
  if (token.empty()) token = trimmed_contents(environment("HF_TOKEN_PATH", home() + "/token"));
  if (token.find_first_of("\r\n") != std::string::npos)
    throw Error("the hub token has several lines");
  return token;
}

/// Safe as one part of a path or a URL.
bool is_word(std::string_view text) {
  const auto allowed = [](char c) {
    return std::isalnum(uint8_t(c)) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !text.empty() && text[0] != '.' && std::all_of(text.begin(), text.end(), allowed);
}

/// Other processes may be filling the same cache, so a file appears there whole.
void save(const std::string& path, std::string_view contents) {
  std::error_code ignored;  // Creating the file reports any trouble better.
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const std::string temporary = fmt::format("{}.{:08x}.incomplete", path, std::random_device()());
  FileSystem& files = real_file_system();
  try {
    const auto file = files.open(temporary);
    file->write_at(0, contents);
    file->sync();
    files.rename(temporary, path);
  } catch (const Error& error) {
    unlink(temporary.c_str());
    throw Error("{}; set HF_HOME to a folder with room that you can write to", error.what());
  }
}

}  // namespace

bool HubModel::is_name(std::string_view name) {
  if (const size_t at = name.find('@'); at != std::string_view::npos) {
    if (!is_word(name.substr(at + 1))) return false;
    name = name.substr(0, at);
  }
  const size_t slash = name.find('/');
  return is_word(name.substr(0, slash)) && is_word(name.substr(slash + 1));
}

HubModel::HubModel(std::string_view name)
    : model_(name.substr(0, name.find('@'))),
      revision_(model_.size() < name.size() ? name.substr(model_.size() + 1) : "main"),
      folder_(environment("HF_HUB_CACHE", home() + "/hub") + "/models--" +
              replace_all(model_, "/", "--")),
      commit_(trimmed_contents(folder_ + "/refs/" + revision_)) {
  if (commit_.empty() && status_of(folder_ + "/snapshots/" + revision_)) commit_ = revision_;
  const std::string offline = ascii_lower(environment("HF_HUB_OFFLINE"));
  offline_ = offline == "1" || offline == "true" || offline == "yes" || offline == "on";
}

std::optional<std::string> HubModel::cached(std::string_view file) const {
  std::string path = fmt::format("{}/snapshots/{}/{}", folder_, commit_, file);
  if (!is_word(commit_) || !status_of(path)) return std::nullopt;
  return path;
}

std::optional<std::string> HubModel::fetch(std::string_view file) {
  const auto absence_mark = [&] {
    return fmt::format("{}/.no_exist/{}/{}", folder_, commit_, file);
  };
  if (auto path = cached(file); path || offline_ || status_of(absence_mark())) return path;

  std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  endpoint.erase(endpoint.find_last_not_of('/') + 1);
  const std::string url = fmt::format("{}/{}/resolve/{}/{}", endpoint, model_, revision_, file);
  HttpResponse response =
      with_place("cannot download " + url, [&] { return http_get(url, access_token()); });
  if (response.status == 401 || response.status == 403) {
    throw Error(
        "the hub refuses it (HTTP {}); check the name, and for a gated or private model set "
        "HF_TOKEN to a token with access",
        response.status);
  }
  const std::string& commit = response.headers["x-repo-commit"];
  if (response.status == 404) {
    if (commit == commit_ && is_word(commit)) save(absence_mark(), "");
    return std::nullopt;
  }
  if (response.status != 200) throw Error("cannot download {}: HTTP {}", url, response.status);

  // A proxy's login page must not settle in the cache.
  const bool wants_json = file.ends_with(".json");
  if (wants_json ? response.body.substr(0, 16).find('{') == std::string::npos
                 : response.headers["content-type"].starts_with("text/html")) {
    throw Error("{} gave {}, not {}", url, quote(response.body), wants_json ? "JSON" : "the file");
  }

  // A file that is fetched late joins the snapshot that the others came from.
  const bool first = !is_word(commit_);
  if (first) commit_ = is_word(commit) ? commit : revision_;
  save(fmt::format("{}/snapshots/{}/{}", folder_, commit_, file), response.body);
  if (first && commit_ != revision_) save(folder_ + "/refs/" + revision_, commit_);
  return cached(file);
}

}  // namespace tokmill
