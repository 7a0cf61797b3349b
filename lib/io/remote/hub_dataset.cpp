#include "lib/io/remote/hub_dataset.hpp"

#include <set>

#include "formats/base/json.hpp"
#include "formats/base/strings.hpp"
#include "lib/io/remote/hub_settings.hpp"
#include "lib/io/remote/remote_file.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill {
namespace {

class HubDataset final : public Service {
 public:
  HubDataset(const HubAddress& address, const RunOptions& run)
      : Service(address.root, run),
        address_(address),
        revision_(fmt::format("hf://datasets/{}@{}", address.dataset,
                              address.revision.empty() ? "main" : address.revision)),
        api_(settings_.endpoint + "/api/datasets/" + encode_url_path(address.dataset)) {}

  void find_commit(const Commits& pinned, const RunOptions& run) {
    if (settings_.offline) throw Error("{}: HF_HUB_OFFLINE forbids reading it", root());
    const std::string& named = address_.revision;
    const HttpResponse response =
        demand(root(), {named.empty() ? api_ : api_ + "/revision/" + encode_url_part(named)});
    commit_ = parse_answer([&] { return Json::parse(response.body).at("sha").string(); });
    if (!is_commit(commit_)) throw Error("{}: the hub names no commit for it", root());
    const auto pin = pinned.find(revision_);
    if (pin == pinned.end() || pin->second == commit_ || !is_commit(pin->second)) return;
    run.warn(
        fmt::format("{} has moved on to {}, but this job stays at {}, where it began; to begin "
                    "anew, remove its .checkpoint or .commits.json",
                    revision_, commit_, pin->second));
    commit_ = pin->second;
  }

  /// By its folder's listing, which is likely to serve the next key too.
  std::shared_ptr<const RemoteFile> find(const std::string& key) override {
    const std::string folder = folder_of(key);
    const std::lock_guard lock(finding_);
    if (!listed_folders_.contains(folder)) {
      for (const RemoteFile::Facts& file : list_folder(folder, false)) found_[file.name] = file;
      listed_folders_.insert(folder);
    }
    const auto found = found_.find(root() + key);
    return found != found_.end() ? open(found->second) : nullptr;
  }

  RemoteFiles list(const std::string& start) override {
    RemoteFiles files;
    for (const RemoteFile::Facts& file : list_folder(folder_of(start), true)) {
      if (file.name.starts_with(root() + start)) files.push_back(open(file));
    }
    return files;
  }

  /// Without a range, since the redirect would then be good for that range alone.
  std::string locate(const std::string& url, const std::atomic<bool>* stop) override {
    const HttpResponse response =
        send({.url = url, .method = "HEAD", .leaves_host = false, .stop = stop});
    return response.redirected_to.empty() ? url : response.redirected_to;
  }

 private:
  static std::string folder_of(const std::string& key) {
    const size_t slash = key.rfind('/');
    return key.substr(0, slash == key.npos ? 0 : slash);
  }

  template <typename Parse>
  std::invoke_result_t<Parse> parse_answer(Parse parse) const {
    return with_place(root() + ": the hub's answer is not understood; see HF_ENDPOINT", parse);
  }

  std::shared_ptr<const RemoteFile> open(const RemoteFile::Facts& file) {
    return std::make_shared<RemoteFile>(shared_from_this(), file);
  }

  std::vector<RemoteFile::Facts> list_folder(const std::string& folder, bool is_recursive) {
    std::string page =
        fmt::format("{}/tree/{}{}{}?recursive={}", api_, commit_, folder.empty() ? "" : "/",
                    encode_url_part(folder), is_recursive);
    std::vector<RemoteFile::Facts> files;
    for (std::set<std::string> pages; !page.empty();) {
      if (!pages.insert(page).second) throw Error("{}: the hub's listing never ends", root());
      const HttpResponse response = ask(root() + folder, {page});
      const bool is_absent = response.status == 404 && pages.size() == 1 &&
                             response.header("x-error-code") != "RevisionNotFound";
      if (is_absent) return {};
      if (!response.is_success()) refuse(root() + folder, response);
      parse_answer([&] {
        const Json entries = Json::parse(response.body);
        for (const Json& entry : entries.array()) {
          if (entry["type"] == Json("file")) files.push_back(describe(entry));
        }
      });
      page = find_next_page(response.header("link"));
      if (page.starts_with('/')) page.insert(0, origin_of(api_));
    }
    return files;
  }

  RemoteFile::Facts describe(const Json& entry) const {
    const std::string& path = entry.at("path").string();
    const std::string url =
        fmt::format("{}/datasets/{}/resolve/{}/{}", settings_.endpoint,
                    encode_url_path(address_.dataset), commit_, encode_url_path(path));
    return {.name = root() + path,
            .url = url,
            .size = entry.at("size").count(),
            .version = entry["lfs"]["oid"].string_or(entry["oid"].string_or(commit_)),
            .revision = revision_,
            .commit = commit_};
  }

  HttpResponse send_authorized(HttpRequest request) override {
    if (origin_of(request.url) == origin_of(api_)) request.secret_headers = authorization_;
    return http_send(request);
  }

  std::string explain(const HttpResponse& refusal) override {
    const std::string code = refusal.header("x-error-code");
    const char* token = authorization_.empty() ? "set HF_TOKEN to a token with access"
                                               : "check that HF_TOKEN has access";
    if (code == "RevisionNotFound")
      return "there is no such revision; a slash in one is written %2F";
    if (code == "GatedRepo") {
      return fmt::format("the dataset is gated; accept its terms at {}/datasets/{}, and {}",
                         without_secrets(settings_.endpoint), address_.dataset, token);
    }
    if (refusal.status != 401 && refusal.status != 403 && refusal.status != 404) return "";
    return fmt::format(
        "the hub does not have it, or refuses it; check the name, and for a gated or private "
        "dataset {}",
        token);
  }

  HubSettings settings_ = HubSettings::from_environment();
  std::vector<std::string> authorization_ = hub_authorization();
  HubAddress address_;
  std::string revision_;
  std::string api_;
  std::string commit_;

  std::mutex finding_;  // For the next two.
  std::set<std::string> listed_folders_;
  std::map<std::string, RemoteFile::Facts> found_;
};

}  // namespace

HubAddress HubAddress::parse(std::string_view url) {
  constexpr std::string_view kStart = "hf://datasets/";
  const std::string whole = std::string(url) + '/';
  const size_t owner_end = whole.find('/', kStart.size());
  const size_t name_end = whole.find_first_of("/@", owner_end + 1);
  if (!url.starts_with(kStart) || owner_end == kStart.size() || name_end == whole.npos ||
      name_end == owner_end + 1) {
    throw UsageError("{} is not of the form hf://datasets/OWNER/NAME[@REVISION]/PATH", quote(url));
  }
  size_t end = whole.find('/', name_end);
  // Only these have slashes that need no escape.
  for (const std::string_view special : {"@refs/convert/", "@refs/pr/"}) {
    if (url.substr(std::min(name_end, url.size())).starts_with(special))
      end = whole.find('/', name_end + special.size());
  }
  const size_t revision = std::min(name_end + 1, end);
  return {whole.substr(0, end + 1), whole.substr(kStart.size(), name_end - kStart.size()),
          decode_url_part(whole.substr(revision, end - revision))};
}

std::shared_ptr<Service> hub_dataset(const HubAddress& address, const Commits& pinned,
                                     const RunOptions& run) {
  const auto dataset = std::make_shared<HubDataset>(address, run);
  dataset->find_commit(pinned, run);
  return dataset;
}

std::string find_next_page(std::string_view links) {
  for (size_t open = links.find('<'); open != links.npos;) {
    const size_t close = links.find('>', open);
    if (close == links.npos) break;
    const size_t next = links.find('<', close);
    const std::string parameters = replace_all(links.substr(close, next - close), "\"", "");
    if (parameters.find("rel=next") != parameters.npos)
      return std::string(links.substr(open + 1, close - open - 1));
    open = next;
  }
  return "";
}

}  // namespace tokmill
