#include "lib/encode/chat_counts.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

void ChatCounts::add(const ChatCounts& more) {
  for (const auto& [name, member] : kChatCounts) this->*member += more.*member;
}

std::vector<std::string> ChatCounts::warnings() const {
  std::vector<std::string> all;
  const auto warn = [&](uint64_t count, std::string_view deed, std::string_view noun) {
    if (count == 0) return;
    all.push_back(
        fmt::format("the chat template has {} {} {}{}", deed, count, noun, count > 1 ? "s" : ""));
  };
  warn(omitted_messages, "left out the text or the tool calls of", "message");
  warn(omitted_tools, "left out the tools of", "conversation");
  warn(printed_lists, "printed lists of parts, and not just their text, in", "conversation");
  return all;
}

}  // namespace tokmill
