#include "lib/corpus/json/json_string.hpp"

#include "formats/base/buffer.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

TEST_CASE("a JSON string decodes by blocks as it does by escapes", "[corpus]") {
  constexpr std::string_view kSound[] = {
      "a",     "word ",     "n",    "\u00E9", R"(\n)", R"(\t)",     R"(\\)",          R"(\")",
      R"(\/)", R"(\b\f\r)", "\x7F", "\u4E2D", "u0041", R"(\u00e9)", R"(\ud83d\ude00)"};
  constexpr std::string_view kStops[] = {"\"", "\n", R"(\x)", "\\\xEE", R"(\ud83d)", "\\", ""};
  test::Random random(5);
  for (int round = 0; round < 5000; ++round) {
    std::string json = "a" + random.mix(kSound, round % 20 == 0 ? 6000 : 200);
    json += random.pick(kStops);
    json += random.mix(kSound, random.one_in(2) ? 100 : 0);
    CAPTURE(json);
    Buffer<char> plain{std::string_view(json)};
    Buffer<char> fast{std::string_view(json)};
    const Unescaped expected = unescape_json_string(plain, nullptr);
    const Unescaped found = unescape_json_string(fast);
    REQUIRE(found.read == expected.read);
    REQUIRE(found.closed == expected.closed);
    REQUIRE(view(fast).substr(0, found.written) == view(plain).substr(0, expected.written));
    REQUIRE(view(fast).substr(found.read) == json.substr(found.read));
  }
}
