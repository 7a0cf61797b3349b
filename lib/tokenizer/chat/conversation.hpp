#pragma once

#include <string>

#include "lib/tokenizer/chat/json_values.hpp"

namespace tokmill::chat {

/// What a record gives a template. It lives in a workspace.
struct Conversation {
  /// A list that is not empty, as Transformers prepares it. Each message is its strings' source.
  jinja::Value messages;
  jinja::Value tools;  ///< None if there are none, like the next.
  jinja::Value documents;
  jinja::Value variables;  ///< An object.

  jinja::Speaker speaker_of(uint32_t source) const {
    if (source < jinja::Origin::kFirstMessage) return jinja::Speaker::kNobody;
    return messages.items[source - jinja::Origin::kFirstMessage].speaker;
  }
};

/// The fields that a record may have its conversation in, besides that of the key.
constexpr std::string_view kRecordFields[] = {"messages",
                                              "conversations",
                                              "prompt",
                                              "completion",
                                              "instruction",
                                              "input",
                                              "output",
                                              "history",
                                              "system",
                                              "label",
                                              "tools",
                                              "documents",
                                              "chat_template_kwargs"};

/// Takes any of the layouts in docs/chat.md, or with a `key` the list under that. Throws an Error
/// that says what is wrong with the record.
Conversation read_conversation(jinja::Workspace& space, JsonValueReader& reader,
                               std::string_view record, std::string_view key);

/// Whether its content is more than whitespace.
bool has_text(const jinja::Value& message);

/// Whether its content is a list.
bool has_parts(const jinja::Value& message);

/// The name of the first function that it calls. Empty if it calls none.
std::string_view first_call_of(const jinja::Value& message);

}  // namespace tokmill::chat
