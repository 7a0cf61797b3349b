#pragma once

#include <string>
#include <utility>
#include <vector>

#include "formats/base/names.hpp"

namespace tokmill::chat {

enum class TrainOn { kAssistant, kLast, kAll };
constexpr Named<TrainOn> kTrainingChoices[] = {
    {TrainOn::kAssistant, "assistant"}, {TrainOn::kLast, "last"}, {TrainOn::kAll, "all"}};

/// How conversations become text.
struct ChatOptions {
  std::string template_path;                                   ///< Empty for the model's own.
  std::vector<std::pair<std::string, std::string>> variables;  ///< Each a name and JSON.
  std::string date;                                            ///< YYYY-MM-DD, or empty.
  TrainOn train_on = TrainOn::kAssistant;
  std::string key;  ///< Of the list of messages. Empty for any of the usual layouts.

  bool operator==(const ChatOptions&) const = default;
};

/// What a model's files hold for conversations.
struct ModelTemplates {
  struct Template {
    std::string name;   ///< Such as "default" or "tool_use".
    std::string place;  ///< For messages.
    std::string source;
  };

  std::vector<Template> templates;
  /// Such as "eos_token", each with its text.
  std::vector<std::pair<std::string, std::string>> special_tokens;
};

}  // namespace tokmill::chat
