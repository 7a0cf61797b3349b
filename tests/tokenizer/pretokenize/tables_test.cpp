#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"
#include "tests/support/splits.hpp"

using namespace tokmill;

namespace {

using Steps = std::vector<spec::PreTokenizer>;
using Bounds = std::vector<uint32_t>;

spec::Split split_at(std::string_view regex) {
  return {spec::Pattern{spec::Pattern::Syntax::kOniguruma, std::string(regex)}};
}

// NOLINTBEGIN(misc-no-recursion)
std::string random_regex(test::Random& random, int depth);

std::string random_element(test::Random& random, int depth) {
  constexpr std::string_view kSets[] = {
      "a",        "b",         " ",           "\\s",
      "\\S",      "\\d",       "\\p{L}",      ".",
      "[ab]",     "[^a]",      "\u4E2D",      "(?i:s)",
      "(?i:[k])", "(?i:[^a])", "(?i:\u00E9)", "[\\p{L}&&[^\\p{Han}]]",
      "\\n"};
  constexpr std::string_view kPlaces[] = {"\\b", "\\B", "$", "\\A", "\\z", "(?<=a)", "(?<!\\s)"};
  constexpr std::string_view kLooks[] = {"(?=", "(?!"};
  constexpr std::string_view kGroups[] = {"(", "(?:", "(?>"};
  constexpr std::string_view kRepeats[] = {"",    "",      "",     "?",     "*",  "+",
                                           "+",   "?+",    "*+",   "++",    "+?", "*?",
                                           "{2}", "{1,3}", "{2,}", "{1,2}?"};
  if (random.one_in(12)) return std::string(random.pick(kPlaces));
  const auto group = [&](std::string_view opening) {
    return std::string(opening) + random_regex(random, depth - 1) + ')';
  };
  if (depth > 0 && random.one_in(7)) return group(random.pick(kLooks));
  std::string atom(random.pick(kSets));
  if (depth > 0 && random.one_in(4)) atom = group(random.pick(kGroups));
  return atom.append(random.pick(kRepeats));
}

std::string random_regex(test::Random& random, int depth) {
  std::vector<std::string> choices(1 + random.below(3));
  for (std::string& choice : choices) {
    for (size_t n = 1 + random.below(3); n > 0; --n) choice += random_element(random, depth);
  }
  return join(choices, "|");
}
// NOLINTEND(misc-no-recursion)

Steps random_splits(test::Random& random, std::string& description) {
  Steps steps;
  for (size_t n = random.one_in(3) ? 2 : 1; n > 0; --n) {
    const std::string regex = random_regex(random, 1);
    spec::Split split = split_at(regex);
    if (random.one_in(2)) split.delimiters = spec::Delimiters(random.below(5));
    split.invert = random.one_in(5);
    description += fmt::format("/{}/ {} {}; ", regex, int(split.delimiters), split.invert);
    steps.emplace_back(split);
  }
  return steps;
}

/// What the two sides give by themselves, joined again where the seam is within a piece.
Bounds split_apart(const PreTokenizer& steps, std::string_view text, uint32_t at, bool is_open) {
  Bounds bounds = test::split_with(steps, text.substr(0, at));
  const size_t left = bounds.size();
  for (const uint32_t bound : test::split_with(steps, text.substr(at)))
    bounds.push_back(at + bound);
  if (is_open) bounds.erase(bounds.begin() + long(left) - 1, bounds.begin() + long(left) + 1);
  return bounds;
}

Bounds scan_bounds(const PreTokenizer& steps, std::string_view text) {
  const Buffer<char> padded(text);
  TableScan::Scratch scratch;
  Bounds bounds;
  steps.scan(padded.data(), {0, uint32_t(text.size())}, scratch, [&](uint32_t from, auto ends) {
    for (const uint32_t end : ends) bounds.insert(bounds.end(), {std::exchange(from, end), end});
  });
  return bounds;
}

std::vector<Engine> engines_for(std::string_view regex) {
  return test::compiled({split_at(regex)}).engines();
}

}  // namespace

TEST_CASE("a table splits as the engines do, also on each side of its seams", "[pretokenize]") {
  constexpr std::string_view kFragments[] = {
      "a", "a", "b",      " ",      " ",      "\n",     "1",  "S",
      "k", ".", "\u4E2D", "\u017F", "\u212A", "\u00E9", "ab", "\U0001D400"};
  test::Random random(5);
  int tables = 0;
  int seams = 0;
  for (int round = 0; round < 400; ++round) {
    std::string description;
    const Steps steps = random_splits(random, description);
    std::vector<PlannedStep> plan = test::plan_without_model(steps);
    if (plan.size() != 1 || !std::holds_alternative<SplitTable>(plan[0])) continue;
    ++tables;
    const PreTokenizer fast(std::move(plan), chosen_kernel());
    const PreTokenizer plain = test::on_engines(steps);
    for (int i = 0; i < 40; ++i) {
      std::string text = "a";
      for (size_t n = random.below(14); n > 0; --n) text += random.pick(kFragments);
      if (i % 2 == 0) text.replace(0, 1, random.pick(kFragments));
      INFO(description << "on " << printable(text));
      const Bounds expected = test::split_with(plain, text);
      REQUIRE(test::split_with(fast, text) == expected);
      if (fast.ends_in_scan()) REQUIRE(scan_bounds(fast, text) == expected);

      const auto at = uint32_t(utf8::previous(text, 1 + random.below(text.size())));
      if (at == 0) continue;
      const auto seam = fast.carry({utf8::last(text.substr(0, at)), utf8::first(text.substr(at))});
      if (!seam) continue;
      ++seams;
      const bool is_at_bound = std::ranges::count(expected, at) > 0;
      const bool is_open =
          seam->state == SplitSeam::kOpen || (seam->state == SplitSeam::kEither && !is_at_bound);
      REQUIRE(split_apart(plain, text, at, is_open) == expected);
    }
  }
  CHECK(tables > 200);
  CHECK(seams > 2000);
}

TEST_CASE("so it does across blocks, and where it is long in doubt", "[pretokenize]") {
  const std::string_view regex = GENERATE(
      as<std::string_view>(), patterns::kQwen35, patterns::kKimi, R"(\d{1,3}(?=(?:\d{3})*\b))",
      R"((?=(\d{3})+(?!\d)))", R"(a*b|a| ?\p{L}++)", R"((?:\p{L}{2})+$|.)");
  const PreTokenizer fast = test::compiled({split_at(regex)});
  const PreTokenizer plain = test::on_engines({split_at(regex)});
  REQUIRE(fast.engines() == std::vector{Engine::kTable});
  test::Random random(6);
  for (int round = 0; round < 12; ++round) {
    std::string text;
    while (text.size() < 6000) text += random.mix(test::kAwkwardFragments, 200);
    text.append(round < 3 ? 2100 + random.below(3) : 1, "1 a"[round % 3]) += "x.";
    INFO(regex << ", round " << round);
    const Bounds expected = test::split_with(plain, text);
    REQUIRE(test::split_with(fast, text) == expected);
    REQUIRE(scan_bounds(fast, text) == expected);
  }
}

TEST_CASE("a pattern gets a kernel by what it means", "[pretokenize]") {
  const std::vector kernel{Engine::kKernel};
  const std::string qwen(patterns::kQwen2);
  CHECK(engines_for(replace_all(qwen, R"(\p{N}|)", R"([\p{Nd}\p{Nl}\p{No}]{1}|)")) == kernel);
  CHECK(engines_for(replace_all(qwen, R"(\s*[\r\n]+)", R"(\s*[\n\r])")) == kernel);
  CHECK(engines_for(replace_all(qwen, R"(?\p{L}+)", R"(?+\p{L}++)")) == kernel);
  CHECK(engines_for(replace_all(qwen, R"(\p{N}|)", R"(\p{N}{1,2}|)")) != kernel);
  CHECK(engines_for(replace_all(qwen, "(?i:", "(?:")) != kernel);
  CHECK(engines_for(replace_all(qwen, R"(\p{L}+)", "[\\p{L}\U000E0001]+")) != kernel);
  CHECK(engines_for(patterns::kR50k) == kernel);
  CHECK(engines_for(patterns::kCl100k) != kernel);  // Oniguruma reads its {1,3}+ otherwise.
}

TEST_CASE("what a table cannot do is left to an engine", "[pretokenize]") {
  CHECK(engines_for(R"((a|b)\1)") == std::vector{Engine::kOniguruma});
  CHECK(engines_for(R"((?<=ab)c)") == std::vector{Engine::kOniguruma});
  CHECK(engines_for("(?i)[\u2019']s|\\p{L}+|[^\\p{L}]") == std::vector{Engine::kTable});
  CHECK(engines_for(R"((?i:ss))") == std::vector{Engine::kOniguruma});
  CHECK(engines_for(R"((?:a*)*b)") == std::vector{Engine::kRe2});
  CHECK(engines_for(R"([ab]*a[ab]{20})") == std::vector{Engine::kRe2});
  CHECK(engines_for(R"(a{900})") == std::vector{Engine::kRe2});
  const Steps mixed{split_at(R"(\d+)"), split_at(R"((a)\1)"), split_at(R"(b++)")};
  CHECK(test::compiled(mixed).engines() ==
        std::vector{Engine::kTable, Engine::kOniguruma, Engine::kTable});
}
