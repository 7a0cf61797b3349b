#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tokmill {

/// What became of some conversations.
struct ChatCounts {
  uint64_t trained_tokens = 0;
  uint64_t dropped_conversations = 0;
  uint64_t truncated_conversations = 0;
  uint64_t omitted_messages = 0;  ///< Whose text or tool calls the template left out.
  uint64_t omitted_tools = 0;     ///< Conversations whose tools it left out.
  uint64_t printed_lists = 0;     ///< Those in which it printed a list of parts, brackets and all.

  void add(const ChatCounts& more);
  /// One for each kind of loss to the template.
  std::vector<std::string> warnings() const;
};

/// By their names in manifests and checkpoints.
constexpr std::pair<std::string_view, uint64_t ChatCounts::*> kChatCounts[] = {
    {"trained_tokens", &ChatCounts::trained_tokens},
    {"dropped_conversations", &ChatCounts::dropped_conversations},
    {"truncated_conversations", &ChatCounts::truncated_conversations},
    {"omitted_messages", &ChatCounts::omitted_messages},
    {"omitted_tools", &ChatCounts::omitted_tools},
    {"printed_lists", &ChatCounts::printed_lists}};

}  // namespace tokmill
