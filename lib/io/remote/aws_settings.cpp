#include "lib/io/remote/aws_settings.hpp"

#include "formats/base/error.hpp"
#include "formats/base/json.hpp"
#include "formats/base/strings.hpp"
#include "lib/os/environment.hpp"
#include "lib/os/file.hpp"
#include "lib/os/process.hpp"

namespace tokmill {
namespace {

using AwsProfile = std::map<std::string, std::string>;

AwsProfile read_profile() {
  const std::string name =
      environment("AWS_PROFILE", environment("AWS_DEFAULT_PROFILE", "default"));
  AwsProfile profile;
  bool is_known = name == "default";
  const auto add = [&](const char* variable, const char* usual, const std::string& section) {
    const std::string path = expand_user(environment(variable, usual));
    if (!status_of(path)) return;
    const Buffer<char> text = read_file(path);
    profile.merge(read_ini_section(view(text), section));
    is_known |= view(text).find(section + ']') != std::string_view::npos;
  };
  add("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials", name);
  add("AWS_CONFIG_FILE", "~/.aws/config", "profile " + name);
  if (name == "default") add("AWS_CONFIG_FILE", "~/.aws/config", name);
  if (!is_known) throw Error("AWS_PROFILE is {}, but there is no such profile", quote(name));
  return profile;
}

/// Such as 2030-01-31T12:00:00Z, or with a fraction, or with +01:00.
std::time_t parse_time(const std::string& text) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (rest == nullptr) throw Error("its Expiration is no time");
  std::tm zone{};
  strptime(rest + std::strspn(rest, ".0123456789"), "%z", &zone);
  return timegm(&parts) - zone.tm_gmtoff;
}

}  // namespace

AwsCredentials AwsCredentials::parse(std::string_view json) {
  try {
    const Json object = Json::parse(json);
    AwsCredentials credentials{object.at("AccessKeyId").string(),
                               object.at("SecretAccessKey").string(),
                               object["SessionToken"].string_or("")};
    if (object["Expiration"].is_string())
      credentials.expires = parse_time(object["Expiration"].string());
    return credentials;
  } catch (const Error&) {
    // The cause might quote a secret.
    throw IoError("the profile's credential_process has not printed credentials as JSON");
  }
}

AwsCredentials AwsCredentials::find() {
  if (!environment("AWS_ACCESS_KEY_ID").empty()) {
    if (environment("AWS_SECRET_ACCESS_KEY").empty())
      throw Error("AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not");
    return {environment("AWS_ACCESS_KEY_ID"), environment("AWS_SECRET_ACCESS_KEY"),
            environment("AWS_SESSION_TOKEN")};
  }
  AwsProfile profile = read_profile();
  if (profile.contains("role_arn") || profile.contains("sso_account_id")) {
    throw Error(
        "the AWS profile is of a role or of SSO; use another one, with the line "
        "'credential_process = aws configure export-credentials --format process --profile NAME'");
  }
  if (profile.contains("aws_access_key_id") || !profile.contains("credential_process")) {
    return {profile["aws_access_key_id"], profile["aws_secret_access_key"],
            profile["aws_session_token"]};
  }
  const std::optional<std::string> output = output_of(profile["credential_process"]);
  if (!output) throw IoError("the profile's credential_process has failed");
  return parse(*output);
}

AwsSettings AwsSettings::find() {
  AwsProfile profile = read_profile();
  AwsSettings settings{
      environment("AWS_REGION", environment("AWS_DEFAULT_REGION", profile["region"])),
      environment("AWS_ENDPOINT_URL_S3", environment("AWS_ENDPOINT_URL", profile["endpoint_url"])),
      environment("AWS_CA_BUNDLE", profile["ca_bundle"])};
  if (settings.region.empty()) settings.region = "us-east-1";
  settings.endpoint.erase(settings.endpoint.find_last_not_of('/') + 1);
  // To pass over it would send the requests to AWS, which is not where they are meant to go.
  if (settings.endpoint.empty() && profile.contains("services"))
    throw Error(
        "the AWS profile has `services`, which tokmill does not read; set AWS_ENDPOINT_URL");
  return settings;
}

std::map<std::string, std::string> read_ini_section(std::string_view text, std::string_view name) {
  std::map<std::string, std::string> settings;
  bool is_inside = false;
  size_t last_indent = SIZE_MAX;
  for_each_line(text, [&](std::string_view whole, size_t /*number*/) {
    const std::string_view line = trim(whole);
    const size_t indent = whole.find_first_not_of(" \t");
    if (line.empty() || line[0] == '#' || line[0] == ';' || indent > last_indent) return;
    const size_t sign = line.find_first_of("=:");
    if (line[0] == '[') {
      is_inside = trim(line.substr(1, line.find(']') - 1)) == name;
      last_indent = SIZE_MAX;
    } else if (sign != line.npos) {
      last_indent = indent;
      if (is_inside)
        settings[ascii_lower(trim(line.substr(0, sign)))] = trim(line.substr(sign + 1));
    }
  });
  return settings;
}

}  // namespace tokmill
