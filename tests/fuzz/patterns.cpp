#include "formats/base/utf8.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/splits.hpp"

namespace tokmill::fuzz {

/// A byte for the kind of split, a regex, a line feed, and a text.
void patterns(std::string_view bytes) {
  constexpr size_t kLongest = 48;  // More would only let the engines backtrack for long.
  const size_t line_end = bytes.find('\n', 1);
  if (line_end > kLongest) return;
  const auto kind = uint8_t(bytes[0]);
  const spec::Pattern regex{spec::Pattern::Syntax::kOniguruma,
                            std::string(bytes.substr(1, line_end - 1))};
  const std::vector<spec::PreTokenizer> steps{
      spec::Split{regex, spec::Delimiters(kind / 2 % 5), kind % 2 == 1}};
  const PreTokenizer fast = test::compiled(steps);
  const std::string text = utf8::repair(bytes.substr(line_end + 1, kLongest));
  require(test::split_with(fast, text) == test::split_with(test::on_engines(steps), text),
          "a table splits as the engines do");
}

}  // namespace tokmill::fuzz
