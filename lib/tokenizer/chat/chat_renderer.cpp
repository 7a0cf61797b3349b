#include "lib/tokenizer/chat/chat_renderer.hpp"

#include <utility>

#include "formats/base/utf8.hpp"

namespace tokmill::chat {

using jinja::Kind;
using jinja::Speaker;
using jinja::Value;

ChatRenderer::ChatRenderer(const ChatTemplate& chat) : chat_(chat) {}

void ChatRenderer::read(std::string_view record, std::string_view key) {
  space_.reset(jinja::Limits::for_record(record.size()));
  reader_.lone_surrogate.clear();
  conversation_ = read_conversation(space_, reader_, record, key);
}

jinja::Renderer& ChatRenderer::renderer() {
  const bool has_tools = conversation_.tools.is_given();
  const jinja::Program* program = chat_.variant(has_tools).program.get();
  if (program == nullptr)
    throw Error("the model has a chat template only for conversations with tools");
  if (!renderers_[has_tools]) renderers_[has_tools].emplace(*program, space_);
  return *renderers_[has_tools];
}

Rendered ChatRenderer::run(const Value& messages, bool adds_prompt) {
  // A record's own tools and documents go before any variable of that name.
  const auto given = [&](const Value& own, std::string_view name) {
    for (const Value* variables : {&std::as_const(conversation_.variables), &chat_.variables()}) {
      if (!own.is_given() && variables->find(name) != nullptr) return *variables->find(name);
    }
    return own;
  };
  Value own[] = {Value::of_text("messages"),
                 messages,
                 Value::of_text("add_generation_prompt"),
                 Value::of_bool(adds_prompt),
                 Value::of_text("tools"),
                 given(conversation_.tools, "tools"),
                 Value::of_text("documents"),
                 given(conversation_.documents, "documents")};
  space_.discard(0);
  try {
    renderer().render(std::array{chat_.variables(), conversation_.variables,
                                 Value::of_items(Kind::kObject, own)});
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    if (std::ranges::none_of(messages.all(), has_parts)) throw;
    throw Error("{}; it may not take a list of parts as content", error.what());
  }
  return {space_.written(), space_.stretches()};
}

/// What the template writes to have the assistant go on after so many messages.
std::string_view ChatRenderer::find_prompt(size_t messages_before) {
  const Value messages =
      Value::of_items(Kind::kList, conversation_.messages.all().first(messages_before));
  const Rendered prompted = run(messages, true);
  const uint32_t turns_end = find_end_of_turns(prompted);
  if (turns_end < prompted.text.size()) return space_.take(turns_end).text();
  // It has none, or writes it within the last turn.
  const uint32_t data_end = find_end_of_data(prompted);
  const std::string_view text = space_.take(0).text();
  const std::string_view plain = run(messages, false).text;
  if (text == plain) return text.substr(data_end);  // It writes any prompt unasked.
  return {std::ranges::mismatch(text, plain).in1, text.end()};
}

/// Each prompt is rendered once, before the first turn that needs it. So time stays linear.
TurnFrames ChatRenderer::find_frames() {
  const std::span<const Value> messages = conversation_.messages.all();
  const auto first_after = [&](Speaker speaker) -> std::optional<size_t> {
    for (size_t i = 1; i < messages.size(); ++i) {
      if (messages[i].speaker == Speaker::kAssistant && messages[i - 1].speaker == speaker)
        return i;
    }
    return std::nullopt;
  };
  TurnFrames frames{.ending = &chat_.variant(conversation_.tools.is_given()).ending};
  if (const auto index = first_after(Speaker::kTool)) frames.after_tool = find_prompt(*index);
  frames.after_other = find_prompt(first_after(Speaker::kOther).value_or(messages.size()));
  return frames;
}

void ChatRenderer::add_generations(Rendered rendered) {
  for (const auto [begin, size, characters] : renderer().generations()) {
    uint32_t end = characters ? begin : begin + size;
    for (uint32_t i = 0; i < characters.value_or(0) && end < rendered.text.size(); ++i)
      end += utf8::decode(&rendered.text[end]).size;
    trained_.push_back({begin, end});
  }
}

ChatText ChatRenderer::render(std::string_view record) {
  read(record, chat_.options().key);
  const TrainOn train_on = chat_.options().train_on;
  renderer();
  const bool has_tags = chat_.variant(conversation_.tools.is_given()).program->has_generation;
  const bool needs_turns = train_on != TrainOn::kAll && !has_tags;
  const TurnFrames frames = needs_turns ? find_frames() : TurnFrames();
  const Rendered rendered = run(conversation_.messages, false);

  trained_.clear();
  if (needs_turns) {
    find_trained(conversation_, rendered, frames, trained_);
  } else if (train_on != TrainOn::kAll) {
    add_generations(rendered);
  }
  if (train_on == TrainOn::kLast) {
    const uint32_t start = find_last_turn(rendered, trained_);
    std::erase_if(trained_, [&](Span span) { return span.begin < start; });
  }
  const bool shows_surrogate = !reader_.lone_surrogate.empty() &&
                               rendered.text.find(utf8::kReplacement) != rendered.text.npos;
  return {rendered, trained_, losses_.find(conversation_, rendered),
          shows_surrogate ? std::string_view(reader_.lone_surrogate) : ""};
}

std::optional<Rendered> ChatRenderer::try_out(std::string_view record) {
  read(record, "");
  Rendered rendered;
  try {
    rendered = run(conversation_.messages, false);
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
  if (losses_.find(conversation_, rendered).omitted_messages > 0) return std::nullopt;
  return rendered;
}

}  // namespace tokmill::chat
