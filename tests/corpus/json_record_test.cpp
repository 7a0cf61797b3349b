#include "lib/corpus/json/json_record.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/corpus/packed_list.hpp"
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
  Strings texts(record.texts.begin(), record.texts.end());
  for (std::string_view list = record.packed; !list.empty();) texts.emplace_back(take_item(list));
  return {usable ? texts : Strings(), !record.fault.empty(), record.repaired};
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

namespace {

/// JSON that is mostly valid, and often has the keys that are sought.
std::string random_value(test::Random& random, int depth) {
  constexpr std::string_view kWords[] = {
      "0",     "-1.5e+3", "true", "null",      "NaN",
      "1e999", "false",   "-0",   "-Infinity", "12345678901234567890123"};
  constexpr std::string_view kPieces[] = {"a",         "\u4E2D",    R"(\n)",
                                          R"(\")",     R"(\\)",     R"(\u00e9)",
                                          R"(\ud83d)", R"(\ude00)", "a longer run of text, ]}"};
  constexpr std::string_view kNames[] = {R"("a")", R"("b")", R"("a.b")", R"("\u0061")", R"("")"};
  constexpr std::string_view kBlanks[] = {"", "", " ", "\r\n\t"};
  const size_t kind = depth == 0 ? 0 : random.below(depth > 3 ? 2 : 5) + (depth > 3 ? 3 : 0);
  if (kind == 3) return '"' + random.mix(kPieces, 6) + '"';
  if (kind == 4) return std::string(random.pick(kWords));
  const bool is_object = kind < 2;
  std::vector<std::string> children(random.below(4));
  for (std::string& child : children) {
    child = random.pick(kBlanks);
    if (is_object) child.append(random.pick(kNames)).append(random.pick(kBlanks)).append(":");
    child += !is_object && !random.one_in(4) ? '"' + random.mix(kPieces, 3) + '"'
                                             : random_value(random, depth + 1);
  }
  return (is_object ? "{" : "[") + join(children, ",") + (is_object ? "}" : "]");
}

void require_same_readings(JsonRecordReader& reader, const std::string& line) {
  INFO(printable(line));
  REQUIRE(
      outcome_of(
          line, [&](auto json, auto& spare) -> auto& { return reader.read_large(json, spare); }) ==
      outcome_of(
          line, [&](auto json, auto& spare) -> auto& { return reader.read_whole(json, spare); }));
}

}  // namespace

TEST_CASE("the scanner for large records equals simdjson", "[corpus]") {
  constexpr std::string_view kDamage[] = {"\"", "\\", ",", ":", "[", "]", "{",  "}",
                                          "0",  "-",  ".", "e", "",  " ", "\t", "\x8E"};
  test::Random random(11);
  for (const char* key : {"a", "a.b"}) {
    JsonRecordReader reader(key);
    for (int round = 0; round < 30000; ++round) {
      std::string line = random_value(random, 0);
      if (random.one_in(2))
        line.replace(random.below(line.size()), random.below(2), random.pick(kDamage));
      require_same_readings(reader, line);
    }
    for (size_t depth = 1020; depth < 1028; ++depth) {
      for (const char* innermost : {"", "1"}) {
        require_same_readings(reader, R"({"a":"x","a.b":"y","n":)" + std::string(depth, '[') +
                                          innermost + std::string(depth, ']') + "}");
      }
    }
  }
}
