#include "lib/io/remote/hub.hpp"

#include <filesystem>
#include <random>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/io/remote/retries.hpp"
#include "lib/os/file.hpp"
#include "lib/os/file_system.hpp"

namespace tokmill {
namespace {

/// Where the cache notes that a commit lacks a file. huggingface_hub trusts the first, so that is
/// only for answers that name the commit. Some mirrors name none.
constexpr std::string_view kAbsences = ".no_exist";
constexpr std::string_view kUnconfirmedAbsences = ".no_exist_unconfirmed";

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
    try_to_remove(temporary.c_str());
    throw Error("{}; set HF_HOME to a folder with room that you can write to", error.what());
  }
}

/// Words with slashes between them.
bool is_path(std::string_view text) {
  const size_t slash = text.find('/');
  return is_word(text.substr(0, slash)) && (slash == text.npos || is_path(text.substr(slash + 1)));
}

/// A proxy's login page must not settle in the cache.
void check_body(const std::string& file, HttpResponse& response) {
  const bool wants_json = file.ends_with(".json");
  const bool is_page = wants_json ? !trim(response.body).starts_with('{') &&
                                        !response.body.starts_with(utf8::kByteOrderMark)
                                  : response.headers["content-type"].starts_with("text/html");
  if (is_page)
    throw Error("the hub gave {} for {}, not {}", quote(response.body), file,
                wants_json ? "JSON" : "the file");
}

}  // namespace

bool HubModel::is_name(std::string_view name) {
  constexpr size_t kLongest = 1024;
  const size_t at = name.find('@');
  return name.size() <= kLongest && is_path(name.substr(0, at)) &&
         (at == name.npos || is_path(name.substr(at + 1)));
}

HubModel::HubModel(std::string_view name, const RunOptions& run) : run_(run) {
  if (const size_t at = name.find('@'); at != name.npos) {
    revision_ = name.substr(at + 1);
    name = name.substr(0, at);
  }
  const size_t second_slash = name.find('/', name.find('/') + 1);
  model_ = name.substr(0, second_slash);
  if (second_slash != name.npos) subfolder_ = std::string(name.substr(second_slash + 1)) + '/';
  folder_ = settings_.cache + "/models--" + replace_all(model_, "/", "--");
  if (settings_.offline) unreachable_ = "HF_HUB_OFFLINE forbids downloading";

  const std::string reference = folder_ + "/refs/" + revision_;
  if (status_of(reference).value_or(FileStatus()).is_regular)
    commit_ = trim(view(read_file(reference)));
  if (!is_word(commit_)) commit_.clear();
  // A mirror that names no commit has its files kept under the revision's own name.
  if (commit_.empty() && (is_commit(revision_) || status_of(folder_ + "/snapshots/" + revision_)))
    commit_ = revision_;
}

std::string HubModel::in_cache(std::string_view kind, const std::string& file) const {
  return fmt::format("{}/{}/{}/{}", folder_, kind, commit_, file);
}

std::optional<HubModel::Lookup> HubModel::find_cached(const std::string& file) const {
  if (commit_.empty()) return std::nullopt;
  if (status_of(in_cache("snapshots", file))) return Lookup{in_cache("snapshots", file)};
  const auto is_of_file = [&](const Absence& absence) { return absence.file == file; };
  const bool is_absent = status_of(in_cache(kAbsences, file)) ||
                         status_of(in_cache(kUnconfirmedAbsences, file)) ||
                         std::any_of(absent_.begin(), absent_.end(), is_of_file);
  return is_absent ? std::optional(Lookup{}) : std::nullopt;
}

HubModel::Lookup HubModel::find(std::string_view name) {
  const std::string file = subfolder_ + std::string(name);
  std::optional<Lookup> found = find_cached(file);
  if (!found && unreachable_.empty()) {
    try {
      found = download(file);
    } catch (const UnreachableError& error) {
      unreachable_ = fmt::format("the hub cannot be reached ({})", error.what());
    } catch (const Error& error) {
      // A model that is in the cache goes on working when a token expires or a proxy steps in.
      if (!has_file_ || has_downloaded_) throw;
      unreachable_ = error.what();
    }
  }
  if (!found) return {.unknown_since = unreachable_};
  is_pinned_ = !commit_.empty();
  has_file_ |= found->path.has_value();
  // A model that has no file at all may just not be there yet.
  if (has_file_) record_absences();
  return *found;
}

HttpResponse HubModel::ask(const std::string& revision, const std::string& file) const {
  const std::string url = fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, model_,
                                      replace_all(revision, "/", "%2F"), file);
  const auto warn = [&](const std::string& message) {
    run_.warn(fmt::format("{} of {}: {}", file, model_, message));
  };
  HttpResponse response;
  try {
    // A machine without a network should not wait for the rest of a model that it has cached.
    const Retries::Policy as_huggingface_hub{
        .most = 5, .most_if_unreachable = has_file_ ? 0U : 5U, .first_seconds = 1, .on_wait = warn};
    Retries retries(as_huggingface_hub);
    with_retries(retries, [&] {
      response = http_send({.url = url, .secret_headers = hub_authorization()});
      check_not_passing(response);
    });
  } catch (const UnreachableError&) {
    throw;
  } catch (const Error& error) {
    throw Error("cannot download {}: {}", url, error.what());
  }
  const std::string code = response.headers["x-error-code"];
  if (response.status == 401 || response.status == 403 || code == "RepoNotFound") {
    throw Error(
        "the hub refuses it (HTTP {}); check the name, and for a gated or private model set "
        "HF_TOKEN to a token with access",
        response.status);
  }
  if (code == "RevisionNotFound") throw Error("the revision {} was not found", quote(revision));
  if (response.status != 200 && response.status != 404)
    throw Error("cannot download {}: HTTP {}", url, response.status);
  return response;
}

HubModel::Lookup HubModel::download(const std::string& file) {
  HttpResponse response = ask(revision_, file);
  const std::string named = response.own_headers["x-repo-commit"];
  const bool is_in_doubt = response.status == 404 && !has_downloaded_;
  const bool may_have_moved = is_word(named) ? named != commit_ : is_in_doubt;
  if (is_pinned_ && commit_ != revision_ && may_have_moved) {
    response = ask(commit_, file);
  } else if (is_word(named)) {
    commit_ = named;
  } else if (commit_.empty() && response.status == 200) {
    commit_ = revision_;
  }
  if (response.status == 404) {
    const bool is_confirmed = is_word(response.own_headers["x-repo-commit"]);
    absent_.push_back({file, is_confirmed ? kAbsences : kUnconfirmedAbsences});
    return {};
  }
  check_body(file, response);
  save(in_cache("snapshots", file), response.body);
  has_downloaded_ = true;
  const std::string reference = folder_ + "/refs/" + revision_;
  if (commit_ != revision_ && (commit_ == named || !status_of(reference))) save(reference, commit_);
  return {in_cache("snapshots", file)};
}

void HubModel::record_absences() {
  try {
    for (const auto& [file, folder] : absent_) save(in_cache(folder, file), "");
    absent_.clear();
  } catch (const Error&) {
    return;  // A cache that can only be read just has the hub asked again.
  }
}

}  // namespace tokmill
