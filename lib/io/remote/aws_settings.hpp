#pragma once

#include <ctime>
#include <map>
#include <optional>
#include <string>
#include <string_view>

/// What AWS's own tools read from the environment and the shared files. No metadata service is
/// ever asked.
namespace tokmill {

struct AwsCredentials {
  std::string key_id;  ///< Empty if there are none.
  std::string secret;
  std::string session_token;
  std::optional<std::time_t> expires;

  /// From the environment, the profile's keys, or its credential_process, in that order.
  static AwsCredentials find();
  /// From what such a process has printed.
  static AwsCredentials parse(std::string_view json);
};

struct AwsSettings {
  std::string region;
  std::string endpoint;  ///< Without a last slash. Empty for AWS itself.
  std::string certificates;

  static AwsSettings find();
};

/// The settings in one section of such a file, without those that are nested.
std::map<std::string, std::string> read_ini_section(std::string_view text, std::string_view name);

}  // namespace tokmill
