#pragma once

#include "lib/tokenizer/chat/jinja/workspace.hpp"

namespace tokmill::chat {

/// Reads JSON as Python's json module does, into values that a template can use. For one thread.
class JsonValueReader {
 public:
  /// Takes valid UTF-8, of which the values get a copy in the workspace. Strings get the `source`.
  /// Throws an Error if it is no JSON.
  jinja::Value read(jinja::Workspace& space, std::string_view json, uint32_t source);

  /// The first escape that was half a surrogate pair, and has become U+FFFD. The caller clears it.
  std::string lone_surrogate;

 private:
  jinja::Value read_value(size_t depth);
  jinja::Value read_items(char closer, size_t depth);
  jinja::Value read_string();
  jinja::Value read_word();
  bool skip(char expected);
  [[noreturn]] void fail() const;

  jinja::Workspace* space_ = nullptr;
  std::string_view json_;
  uint32_t source_ = 0;
  char* at_ = nullptr;
  char* end_ = nullptr;
  Buffer<jinja::Value> items_;  // Of the lists and objects that are open.
};

}  // namespace tokmill::chat
