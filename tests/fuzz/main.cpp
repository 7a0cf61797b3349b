// One program for all targets, of which TOKMILL_FUZZ_TARGET names one.

#include <map>

#include "formats/base/error.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/folder.hpp"

using namespace tokmill;

std::string fuzz::scratch_file(std::string_view name, std::string_view contents) {
  static const test::Folder kFolder;
  return kFolder.write(name, contents);
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto kTarget = [] {
    const std::map<std::string_view, void (*)(std::string_view)> targets{
        {"records", fuzz::records},
        {"csv", fuzz::csv},
        {"wet", fuzz::wet},
        {"archives", fuzz::archives},
        {"large_records", fuzz::large_records},
        {"tokenizers", fuzz::tokenizers},
        {"models", fuzz::models},
        {"phrase_lists", fuzz::phrase_lists},
        {"locks", fuzz::locks},
        {"indexes", fuzz::indexes},
        {"dictionaries", fuzz::dictionaries},
        {"checkpoints", fuzz::checkpoints},
        {"patterns", fuzz::patterns},
        {"chats", fuzz::chats},
        {"filters", fuzz::filters},
        {"addresses", fuzz::addresses},
        {"listings", fuzz::listings},
        {"images", fuzz::images},
        {"kernels", fuzz::kernels}};
    const char* name = std::getenv("TOKMILL_FUZZ_TARGET");
    fuzz::require(name != nullptr && targets.contains(name), "TOKMILL_FUZZ_TARGET names a target");
    return targets.at(name);
  }();
  try {
    kTarget({reinterpret_cast<const char*>(data), size});
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
