#include "lib/os/process.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <tuple>

#include "lib/os/environment.hpp"

namespace tokmill {
namespace {

std::string_view (*find_last_words)() = nullptr;

void stop_by(int signal) {
  const std::string_view words = find_last_words();
  if (!words.empty()) std::ignore = write(STDERR_FILENO, words.data(), words.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

std::string expand_user(const std::string& path) {
  if (!path.starts_with('~')) return path;
  const size_t end = std::min(path.find('/'), path.size());
  const std::string user = path.substr(1, end - 1);
  if (user.empty() && !environment("HOME").empty()) return environment("HOME") + path.substr(end);
  const std::optional<std::string> home = home_folder_of(user);
  return home ? *home + path.substr(end) : path;
}

std::optional<std::string> output_of(const std::string& command) {
  FILE* pipe = popen(command.c_str(), "re");
  if (pipe == nullptr) return std::nullopt;
  std::string output;
  for (int byte = std::fgetc(pipe); byte != EOF; byte = std::fgetc(pipe)) output += char(byte);
  return pclose(pipe) == 0 ? std::optional(output) : std::nullopt;
}

bool make_private_folder(const std::string& path) {
  mkdir(path.c_str(), S_IRWXU);
  struct stat info {};
  return lstat(path.c_str(), &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid();
}

std::string this_user() { return std::to_string(geteuid()); }

std::string this_machine() {
  std::string boot = "?";
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code unknown;
  return boot + std::filesystem::read_symlink("/proc/self/ns/pid", unknown).native();
}

std::string this_process() { return std::to_string(getpid()); }

std::string start_of_process(const std::string& process) {
  constexpr int kFieldsFromStateToStart = 19;  // See proc(5).
  std::string line;
  std::getline(std::ifstream("/proc/" + process + "/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string field;
  fields >> field;
  if (field == "Z") return "";
  for (int i = 0; i < kFieldsFromStateToStart; ++i) fields >> field;
  return field;
}

std::optional<std::string> home_folder_of(const std::string& user) {
  const passwd* entry = user.empty() ? getpwuid(getuid()) : getpwnam(user.c_str());
  if (entry == nullptr) return std::nullopt;
  return entry->pw_dir;
}

bool fill_closed_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    if (open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) return false;
  }
  return true;
}

void ignore_write_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void on_stop_signal(std::string_view (*last_words)()) {
  find_last_words = last_words;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto earlier = std::signal(signal, stop_by);
    if (earlier == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace tokmill
