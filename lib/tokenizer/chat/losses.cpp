#include "lib/tokenizer/chat/losses.hpp"

namespace tokmill::chat {

using jinja::Origin;

Losses LossFinder::find(const Conversation& conversation, Rendered rendered) {
  const std::span<const jinja::Value> messages = conversation.messages.all();
  sources_.assign(Origin::kFirstMessage, {});
  for (const jinja::Value& message : messages) sources_.push_back({first_call_of(message)});
  for (size_t i = 0; i < rendered.stretches.size(); ++i) {
    Source& source = sources_[rendered.stretches[i].origin.source];
    source.is_written = true;
    if (slice(rendered.text, rendered.span_of(i)).find(source.called) != std::string_view::npos)
      source.called = {};
  }

  Losses losses;
  for (size_t i = 0; i < messages.size(); ++i) {
    const Source& source = sources_[Origin::kFirstMessage + i];
    const bool lacks_text = !source.is_written && has_text(messages[i]);
    losses.omitted_messages += lacks_text || !source.called.empty();
  }
  losses.omits_tools = conversation.tools.is_true() && !sources_[Origin::kRecord].is_written;
  losses.prints_list = std::ranges::any_of(messages, has_parts) &&
                       rendered.text.find("'type': 'text'") != std::string_view::npos;
  return losses;
}

}  // namespace tokmill::chat
