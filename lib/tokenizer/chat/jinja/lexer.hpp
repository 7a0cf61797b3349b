#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tokmill::jinja {

struct Token {
  enum class Type {
    kText,
    kOpenValue,  ///< {{
    kOpenTag,    ///< {%
    kClose,      ///< Of either.
    kName,
    kSymbol,
    kString,
    kInteger,  ///< In decimal digits.
    kReal,
    kEnd,
  };

  Type type;
  std::string text;  ///< Without quotes, escapes or underscores between digits.
  uint32_t line;
};

/// Takes valid UTF-8, and ends with a kEnd. It removes comments, and whitespace as Jinja does with
/// `trim_blocks` and `lstrip_blocks`. Throws an Error that names the line.
std::vector<Token> split_tokens(std::string_view source);

}  // namespace tokmill::jinja
