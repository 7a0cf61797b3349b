#include <unistd.h>

#include "tests/crash/jobs.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/faulty_file_system.hpp"
#include "tests/support/folder.hpp"

using namespace tokmill;
using test::FaultyFileSystem;

namespace {

using Files = std::map<std::string, std::string>;
using Failure = FaultyFileSystem::Fault;

Files files_in(const std::string& folder) {
  Files files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file())
      files[entry.path().lexically_relative(folder)] = view(read_file(entry.path()));
  }
  files.erase("preprocess.log");
  return files;
}

bool agree_on(const std::string& name, const Files& a, const Files& b) {
  return a.contains(name) && b.contains(name) && a.at(name) == b.at(name);
}

/// Whether `found` has `name`, and all that its presence vouches for, as they are in `whole`.
bool is_whole_in(const std::string& name, const Files& found, const Files& whole) {
  if (!agree_on(name, found, whole)) return false;
  if (name.ends_with(".idx"))
    return agree_on(name.substr(0, name.size() - 4) + ".bin", found, whole);
  const std::string_view suffix = name.ends_with("/index.json") ? "index.json" : Manifest::kSuffix;
  if (!name.ends_with(suffix)) return true;
  const std::string prefix = name.substr(0, name.size() - suffix.size());
  return std::all_of(whole.begin(), whole.end(), [&](const auto& file) {
    return !file.first.starts_with(prefix) || agree_on(file.first, found, whole);
  });
}

/// Whether the files that a reader would trust are all from this one run. Bare ids and lists of bad
/// records say nothing by themselves.
bool trusted_files_are_from(const Files& whole, const Files& found) {
  return std::all_of(found.begin(), found.end(), [&](const auto& file) {
    const std::string& name = file.first;
    const bool is_trusted =
        name.ends_with(".idx") || name.ends_with(".json") || name.ends_with(".txt");
    return !is_trusted || is_whole_in(name, found, whole);
  });
}

/// A folder that holds a job's output, and the same job on other inputs, with a checkpoint after
/// each chunk.
struct Scene {
  explicit Scene(test::CrashJob chosen) : job(std::move(chosen)) {
    test::write_crash_inputs(folder / "");
    FaultyFileSystem sound;
    if (!job.refuses_to_replace) {
      run("old", sound);
      before = files_in(output);
    }
    lay_out({});
    run("new", sound);
    after = files_in(output);
  }

  /// True if it has resumed.
  bool run(const char* version, FileSystem& files) const {
    bool has_resumed = false;
    const auto note = [&](const std::string& text) {
      has_resumed |= text.find("resuming") != text.npos;
    };
    job.run(folder / version, output,
            {.threads = 2, .on_note = note, .checkpoint_seconds = 0, .file_system = &files});
    return has_resumed;
  }

  void lay_out(const Files& files) const {
    std::filesystem::remove_all(output);
    create_folder(output);
    for (const auto& [name, contents] : files) folder.write("out/" + name, contents);
  }

  /// Runs the job in a folder that holds `start`. False if it fails.
  bool attempt(const Files& start, FaultyFileSystem& files) const {
    lay_out(start);
    files.adopt(output);
    try {
      run("new", files);
      return true;
    } catch (const IoError&) {
      return false;
    }
  }

  bool is_published() const {
    const Files found = files_in(output);
    return std::includes(found.begin(), found.end(), after.begin(), after.end());
  }

  /// Of several datasets, the first has the checkpoint that counts.
  bool has_first_checkpoint() const {
    return status_of(output + "/d.checkpoint") || status_of(output + "/d_a_document.checkpoint") ||
           status_of(output + "/train.de-en.de.checkpoint");
  }

  /// Checks that nothing looks whole and is not, and that a rerun mends all. True if that resumed.
  bool check_and_rerun() {
    const Files found = files_in(output);
    if (const auto known = has_resumed_from.find(found); known != has_resumed_from.end())
      return known->second;
    CHECK((trusted_files_are_from(before, found) || trusted_files_are_from(after, found)));
    if (job.refuses_to_replace && is_published()) return false;
    FaultyFileSystem sound;
    sound.adopt(output);
    const bool has_resumed = run("new", sound);
    CHECK(files_in(output) == after);
    has_resumed_from[found] = has_resumed;
    return has_resumed;
  }

  test::CrashJob job;
  // Thousands of runs are much quicker in memory.
  test::Folder folder{access("/dev/shm", W_OK) == 0 ? "/dev/shm" : temporary_folder()};
  std::string output = folder / "out";
  Files before;
  Files after;
  std::map<Files, bool> has_resumed_from;  // Most failures leave what another has left.
};

}  // namespace

TEST_CASE(
    "whichever operation fails, a job leaves its old output, its new one, or none that looks whole",
    "[crash]") {
  for (const test::CrashJob& job : test::crash_jobs()) {
    Scene scene(job);
    int failures = 0;
    int resumed = 0;
    for (int failing = 0;; ++failing) {
      INFO(job.name << ", operation " << failing);
      FaultyFileSystem faulty(failing);
      const bool finished = scene.attempt(scene.before, faulty);
      if (finished) CHECK(scene.is_published());
      if (status_of(scene.output + "/d.bin.tmp") && !finished) CHECK(scene.has_first_checkpoint());
      failures += !finished;
      resumed += scene.check_and_rerun();
      if (!faulty.has_failed()) break;
    }
    INFO(job.name);
    CHECK(failures > 8);
    CHECK((resumed > failures / 3) == job.resumes);
  }
}

TEST_CASE("so it does after a power cut at any moment", "[crash]") {
  test::Random random(5);
  for (const test::CrashJob& job : test::crash_jobs()) {
    Scene scene(job);
    for (int failing = 0;; ++failing) {
      FaultyFileSystem faulty(failing, Failure::kPowerCut);
      const bool finished = scene.attempt(scene.before, faulty);
      for (int round = 0; round < 3; ++round) {
        INFO(job.name << ", operation " << failing << ", round " << round);
        faulty.lose_unsynced(scene.output, random);
        if (finished) CHECK(scene.is_published());
        const bool must_resume = scene.has_first_checkpoint() && !scene.is_published();
        const bool has_resumed = scene.check_and_rerun();
        if (must_resume) CHECK(has_resumed);
      }
      if (!faulty.has_failed()) break;
    }
  }
}

TEST_CASE("renames that fail at the end keep the progress", "[crash]") {
  for (const test::CrashJob& job : test::crash_jobs()) {
    if (!job.resumes) continue;
    Scene scene(job);
    int failing = 0;
    for (;; ++failing) {
      INFO(job.name << ", rename " << failing);
      FaultyFileSystem faulty(failing, Failure::kPublish);
      if (scene.attempt(scene.before, faulty)) break;
      CHECK(scene.check_and_rerun());
    }
    CHECK(failing >= 4);
  }
}

TEST_CASE("a failure while resuming keeps the progress", "[crash]") {
  const Failure failure = GENERATE(Failure::kRead, Failure::kOnce);
  for (const test::CrashJob& job : test::crash_jobs()) {
    if (!job.resumes) continue;
    Scene scene(job);
    FaultyFileSystem stopping(1, Failure::kPublish);
    REQUIRE(!scene.attempt(scene.before, stopping));
    const Files stopped = files_in(scene.output);
    int failing = 0;
    for (;; ++failing) {
      INFO(job.name << ", operation " << failing);
      FaultyFileSystem faulty(failing, failure);
      scene.attempt(stopped, faulty);
      if (!faulty.has_failed()) break;
      const bool is_published = scene.is_published();
      const bool has_resumed = scene.check_and_rerun();
      CHECK((has_resumed || is_published));
    }
    CHECK(failing > 0);
  }
}
