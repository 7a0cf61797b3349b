#include "lib/io/output_lock.hpp"

#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include "formats/base/error.hpp"
#include "lib/os/process.hpp"

namespace tokmill {
namespace {

/// A signature is this word, a machine, a process, when that started, and a random number.
constexpr std::string_view kMagic = "tokmill-lock ";

std::string new_signature() {
  const std::string process = this_process();
  return fmt::format("{}{} {} {} {:08x}\n", kMagic, this_machine(), process,
                     start_of_process(process), std::random_device()());
}

enum class Signer { kGone, kRunning, kElsewhere };

Signer judge(const std::string& signature) {
  if (signature.empty()) return Signer::kGone;
  std::string magic;
  std::string machine;
  std::string process;
  std::string start;
  std::istringstream(signature) >> magic >> machine >> process >> start;
  if (machine != this_machine()) return Signer::kElsewhere;
  return start_of_process(process) == start ? Signer::kRunning : Signer::kGone;
}

/// Empty if nobody has signed. A power cut may leave zeros in place of a signature.
std::string read_signature(const File& file) {
  std::string text(std::min<uint64_t>(file.status().size, 256), '\0');
  file.read_at(0, text);
  return text.find_first_not_of('\0') == text.npos ? "" : text;
}

}  // namespace

OutputLock::OutputLock(const std::string& prefix, bool waits, const RunOptions& run)
    : prefix_(prefix), path_(prefix + std::string(kSuffix)), signature_(new_signature()) {
  while (!try_to_take(waits, run)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

OutputLock::~OutputLock() {
  if (is_held()) try_to_remove(path_.c_str());
}

bool OutputLock::try_to_take(bool waits, const RunOptions& run) {
  const Error busy("{}: another run is writing this output; wait for it or choose another",
                   prefix_);
  File file = File::for_locking(path_);
  const File::Lock outcome = file.lock(waits);
  if (outcome == File::Lock::kBusy) throw Error(busy);
  const bool locked = outcome == File::Lock::kTaken;
  if (!status_of(path_)) return false;  // The run that held it has removed it.

  const std::string earlier = read_signature(file);
  if (!earlier.starts_with(kMagic) && !kMagic.starts_with(earlier))
    throw Error("{} is not tokmill's, but its name is needed; choose another output", path_);
  const Signer signer = judge(earlier);
  const bool is_named = status_of(path_).value_or(FileStatus()).same_file(file.status());
  if (!locked || (signer == Signer::kRunning && is_named)) {
    run.warn(
        "file locks do not work where the output goes; of two runs with one output, at most one "
        "will finish");
  }
  if (signer == Signer::kRunning) {
    if (waits || !is_named) return false;
    throw Error(busy);
  }
  if (signer == Signer::kElsewhere) {
    run.warn(fmt::format(
        "{} is from a run on another machine, which was killed, or else locks do not reach that "
        "far; this run takes over",
        path_));
  }
  may_have_rival_ = !locked || signer == Signer::kElsewhere;

  try {
    file.clear();
    file.write_at(0, signature_);
  } catch (const IoError&) {
    try_to_remove(path_.c_str());
    throw;
  }
  if (!is_held()) return false;
  file_.emplace(std::move(file));
  return true;
}

bool OutputLock::is_held() const {
  std::string found;
  std::getline(std::ifstream(path_), found, '\0');
  return found == signature_;
}

void OutputLock::check_held() const {
  if (status_of(path_) && view(read_file(path_)) == signature_) return;
  throw Error(
      "{}: another run has taken over this output; locks do not work here, or {} was removed",
      prefix_, path_);
}

}  // namespace tokmill
