#pragma once

#include <string>
#include <vector>

#include "lib/tokenizer/chat/conversation.hpp"
#include "lib/tokenizer/match/text.hpp"

/// Finds the assistant's turns in the output of a template that has no `generation` tags.
namespace tokmill::chat {

/// A template's output.
struct Rendered {
  std::string_view text;
  std::span<const jinja::Stretch> stretches;

  Span span_of(size_t stretch) const {
    return {stretch > 0 ? stretches[stretch - 1].end : 0, stretches[stretch].end};
  }
};

/// How a template ends an assistant's turn.
struct TurnEnding {
  /// It writes nothing, so the turn ends with the tag that opens the next.
  bool is_open = false;
  /// It writes nothing at all after the last message.
  bool is_last_open = false;
  /// What it writes after the end-of-turn token, since another turn follows, such as [INST].
  std::string next_opener;
};

/// What the template itself has shown of its turns.
struct TurnFrames {
  /// Its generation prompts, after a tool's message and after any other.
  std::string_view after_tool;
  std::string_view after_other;
  const TurnEnding* ending = nullptr;
};

/// Appends the bytes from the end of each turn's generation prompt through its end-of-turn token.
/// Throws an Error if the turns cannot be told apart with certainty.
void find_trained(const Conversation& conversation, Rendered rendered, const TurnFrames& frames,
                  std::vector<Span>& spans);

/// Where the turn of the last of the `spans` begins, or that span itself if it is in none.
uint32_t find_last_turn(Rendered rendered, std::span<const Span> spans);

/// Where the last bytes that belong to a turn or a message end.
uint32_t find_end_of_turns(Rendered rendered);

/// Where the last bytes of the record end.
uint32_t find_end_of_data(Rendered rendered);

/// From a conversation that ends with the second of the assistant's messages.
TurnEnding learn_ending(Rendered trial, std::string_view eos_token);

}  // namespace tokmill::chat
