#include "lib/dataset/reader.hpp"
#include "lib/pipeline/encode.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/faulty_file_system.hpp"
#include "tests/support/folder.hpp"

using namespace tokmill;
using test::FaultyFileSystem;

namespace {

using Files = std::map<std::string, std::string>;

Files files_in(const std::string& folder) {
  Files files;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    files[entry.path().filename()] = view(read_file(entry.path()));
  return files;
}

/// A prefix that holds one dataset, and a job that replaces it, with a checkpoint after each shard.
struct Scene {
  Scene() {
    FaultyFileSystem sound;
    run(new_input, sound);
    after = files_in(output);
    run(old_input, sound);
    before = files_in(output);
  }

  EncodeResult run(const std::string& input, FileSystem& files) const {
    return encode({.input = {.paths = {input}, .on_error = OnError::kSkip, .shard_size = 16},
                   .tokens = {.tokenizer = "bytes"},
                   .prefix = output + "/d",
                   .offsets = true},
                  {.threads = 2, .checkpoint_seconds = 0}, files);
  }

  /// False if it fails.
  bool attempt(FaultyFileSystem& files) const {
    std::filesystem::remove_all(output);
    create_folder(output);
    for (const auto& [name, contents] : before) folder.write("out/" + name, contents);
    files.adopt(output);
    try {
      run(new_input, files);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  /// Checks that nothing looks whole and is not, and that a rerun mends all. True if that resumed.
  bool check_and_rerun() const {
    Files found = files_in(output);
    const auto is_part_of = [&](const Files& whole, const std::string& stem) {
      return found[stem + ".idx"] == whole.at(stem + ".idx") &&
             found[stem + ".bin"] == whole.at(stem + ".bin");
    };
    if (found.contains("d.manifest.json")) {
      const Files& whole = found["d.manifest.json"] == after.at("d.manifest.json") ? after : before;
      for (const auto& [name, contents] : whole) {
        INFO(name);
        CHECK(found[name] == contents);
      }
    }
    for (const std::string stem : {"d", "d.offsets"}) {
      if (found.contains(stem + ".idx"))
        CHECK((is_part_of(before, stem) || is_part_of(after, stem)));
    }
    FaultyFileSystem sound;
    sound.adopt(output);
    const EncodeResult result = run(new_input, sound);
    CHECK(files_in(output) == after);
    return result.resumed_bytes > 0;
  }

  test::Folder folder;
  std::string output = folder / "out";
  std::string old_input = folder.write("old.txt", "old\ntext\n");
  std::string new_input = folder.write("new.jsonl", R"({"text": "a new"}
broken
{"text": ["and", "longer"]}
{"text": null}
{"text": "corpus"})");
  Files before;
  Files after;
};

}  // namespace

TEST_CASE("whichever operation fails, the prefix holds the old dataset, the new one, or no index",
          "[crash]") {
  const Scene scene;
  int resumed = 0;
  for (int failing = 0;; ++failing) {
    INFO("operation " << failing);
    FaultyFileSystem faulty(failing);
    if (scene.attempt(faulty)) CHECK(files_in(scene.output)["d.bin"] == scene.after.at("d.bin"));
    if (status_of(scene.output + "/d.bin.tmp")) CHECK(status_of(scene.output + "/d.checkpoint"));
    resumed += scene.check_and_rerun();
    if (!faulty.has_failed()) break;
  }
  CHECK(resumed > 50);
}

TEST_CASE("so it does after a power cut at any moment", "[crash]") {
  const Scene scene;
  test::Random random(5);
  int resumed = 0;
  bool failed = true;
  for (int failing = 0; failed; ++failing) {
    for (int round = 0; round < 4; ++round) {
      INFO("operation " << failing << ", round " << round);
      FaultyFileSystem faulty(failing, FaultyFileSystem::Fault::kPowerCut);
      const bool finished = scene.attempt(faulty);
      faulty.lose_unsynced(scene.output, random);
      if (finished)
        CHECK(files_in(scene.output)["d.manifest.json"] == scene.after.at("d.manifest.json"));
      const bool has_checkpoint = status_of(scene.output + "/d.checkpoint").has_value();
      const bool has_resumed = scene.check_and_rerun();
      CHECK(has_resumed == has_checkpoint);
      resumed += has_resumed;
      failed = faulty.has_failed();
    }
  }
  CHECK(resumed > 200);
}
