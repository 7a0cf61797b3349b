#pragma once

#include "lib/tokenizer/chat/chat_template.hpp"
#include "lib/tokenizer/chat/jinja/renderer.hpp"
#include "lib/tokenizer/chat/losses.hpp"
#include "lib/tokenizer/chat/turns.hpp"

namespace tokmill::chat {

/// A conversation as text. It is valid until the next is rendered.
struct ChatText {
  Rendered rendered;
  /// A token is trained if it overlaps one of these.
  std::span<const Span> trained;
  Losses losses;
  /// Half a surrogate pair in the text, which has U+FFFD in its place. Empty if there is none.
  std::string_view lone_surrogate;
};

/// Turns records into text, and says which of it is trained. For one thread.
class ChatRenderer {
 public:
  explicit ChatRenderer(const ChatTemplate& chat);

  /// `record` is valid UTF-8. Throws an Error that says what is wrong with it, or a UsageError for
  /// a fault of the options.
  ChatText render(std::string_view record);

  /// For a conversation of ChatTemplate's own. Nothing if the template fails, or writes no message.
  std::optional<Rendered> try_out(std::string_view record);

 private:
  void read(std::string_view record, std::string_view key);
  jinja::Renderer& renderer();
  Rendered run(const jinja::Value& messages, bool adds_prompt);
  TurnFrames find_frames();
  std::string_view find_prompt(size_t messages_before);
  void add_generations(Rendered rendered);

  const ChatTemplate& chat_;
  jinja::Workspace space_;
  JsonValueReader reader_;
  std::optional<jinja::Renderer> renderers_[2];  // As the template's variants.
  Conversation conversation_;
  std::vector<Span> trained_;
  LossFinder losses_;
};

}  // namespace tokmill::chat
