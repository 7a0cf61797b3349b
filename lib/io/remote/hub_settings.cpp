#include "lib/io/remote/hub_settings.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/os/environment.hpp"
#include "lib/os/file.hpp"
#include "lib/os/process.hpp"

namespace tokmill {
namespace {

bool is_true(const std::string& value) {
  const std::string word = ascii_lower(value);
  return word == "1" || word == "true" || word == "yes" || word == "on";
}

/// As Python's expandvars(): $NAME and ${NAME}, if it is set.
std::string expand_variables(std::string_view path) {
  constexpr std::string_view kLetters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  std::string out;
  for (size_t dollar = path.find('$'); dollar != path.npos; dollar = path.find('$')) {
    const bool is_braced = path.substr(dollar).starts_with("${");
    const size_t begin = dollar + (is_braced ? 2 : 1);
    const size_t end = std::min(
        is_braced ? path.find('}', begin) : path.find_first_not_of(kLetters, begin), path.size());
    const size_t after = std::min(end + is_braced, path.size());
    const char* value = std::getenv(std::string(path.substr(begin, end - begin)).c_str());
    out += path.substr(0, value != nullptr ? dollar : after);
    if (value != nullptr) out += value;
    path.remove_prefix(after);
  }
  return out.append(path);
}

std::string expand(const std::string& path) { return expand_variables(expand_user(path)); }

std::string hub_home() {
  return expand(environment("HF_HOME", environment("XDG_CACHE_HOME", "~/.cache") + "/huggingface"));
}

}  // namespace

HubSettings HubSettings::from_environment() {
  std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  endpoint.erase(endpoint.find_last_not_of('/') + 1);
  const std::string older_cache = environment("HUGGINGFACE_HUB_CACHE", hub_home() + "/hub");
  return {endpoint, expand(environment("HF_HUB_CACHE", older_cache)),
          is_true(environment("HF_HUB_OFFLINE", environment("TRANSFORMERS_OFFLINE")))};
}

std::vector<std::string> hub_authorization() {
  if (is_true(environment("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) return {};
  std::string token = environment("HF_TOKEN", environment("HUGGING_FACE_HUB_TOKEN"));
  const std::string path = expand(environment("HF_TOKEN_PATH", hub_home() + "/token"));
  if (trim(token).empty() && status_of(path)) token = view(read_file(path));
  std::erase_if(token, [](char c) { return c == '\r' || c == '\n'; });
  if (trim(token).empty()) return {};
  return {fmt::format("Authorization: Bearer {}", trim(token))};
}

bool is_commit(std::string_view revision) {
  return revision.size() == 40 && revision.find_first_not_of("0123456789abcdef") == revision.npos;
}

}  // namespace tokmill
