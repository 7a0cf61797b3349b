#include "lib/corpus/json_record.hpp"

#include "formats/base/error.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

using Strings = std::vector<std::string>;

struct Outcome {
  Strings texts;
  bool faulty;
  bool repaired;

  bool operator==(const Outcome&) const = default;
};

template <typename Read>
Outcome outcome_of(const std::string& line, Read read) {
  Buffer<char> bytes(line + R"(\ude00"})");  // What follows the record must not matter.
  std::vector<Buffer<char>> spare;
  const RecordTexts& record = read(std::span(bytes.data(), line.size()), spare);
  const bool usable = record.fault.empty() || record.repaired;
  return {usable ? Strings(record.texts.begin(), record.texts.end()) : Strings(),
          !record.fault.empty(), record.repaired};
}

}  // namespace

TEST_CASE("decoding the text in place equals parsing the whole record", "[corpus]") {
  constexpr std::string_view kSound[] = {
      "a",     "plain text ", "\u4E2D",    R"(\n)",     R"(\")",           R"(\\)",
      R"(\/)", R"(\u0000)",   R"(\u00e9)", R"(\u4E2d)", R"(\ud83d\ude00)", R"(\"text\":\")"};
  constexpr std::string_view kFaults[] = {"\"",        "\\",        "\t",   R"(\x)", R"(\u12)",
                                          R"(\ud83d)", R"(\ude00)", "\x8E", "}"};
  constexpr std::string_view kFronts[] = {R"({"text":")",
                                          R"({"text": ")",
                                          R"({ "id": 1, "text" : ")",
                                          R"({"m":{"text":")",
                                          R"({"text":"first","text":")",
                                          R"([{"text":")",
                                          R"({"a\"text":")",
                                          R"({"text":[")"};
  constexpr std::string_view kBacks[] = {R"("})",
                                         R"("})",
                                         "\"}\r",
                                         R"(", "n": NaN})",
                                         R"("}, "text": "outer"})",
                                         R"(","text":"last"})",
                                         R"("]})",
                                         R"(")",
                                         "",
                                         R"("} x)"};
  test::Random random(10);
  JsonRecordReader reader("text");
  size_t sound = 0;
  for (int round = 0; round < 30000; ++round) {
    std::string contents = random.mix(kSound, round % 100 == 0 ? 3000 : 20);
    if (random.one_in(3)) contents.insert(random.below(contents.size() + 1), random.pick(kFaults));
    const std::string line =
        std::string(random.pick(kFronts)).append(contents).append(random.pick(kBacks));
    INFO(printable(line));
    const Outcome fast = outcome_of(
        line, [&](auto json, auto& spare) -> auto& { return reader.read(json, spare); });
    REQUIRE(fast == outcome_of(
                        line, [&](auto json, auto& spare) -> auto& {
                          return reader.read_whole(json, spare);
                        }));
    sound += !fast.faulty;
  }
  CHECK(sound > 5000);
}
