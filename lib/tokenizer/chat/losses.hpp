#pragma once

#include "lib/tokenizer/chat/turns.hpp"

namespace tokmill::chat {

/// What of a conversation a template has not written as it was meant, though it has not failed.
struct Losses {
  uint32_t omitted_messages = 0;  ///< Whose text or tool calls are missing.
  bool omits_tools = false;
  bool prints_list = false;  ///< Of parts, as Python would, in place of their text.
};

/// For one thread.
class LossFinder {
 public:
  Losses find(const Conversation& conversation, Rendered rendered);

 private:
  struct Source {
    std::string_view called;  // The function of its first tool call, until that is seen.
    bool is_written = false;
  };

  std::vector<Source> sources_;
};

}  // namespace tokmill::chat
