#include "formats/base/utf8.hpp"
#include "lib/tokenizer/chat/chat_renderer.hpp"
#include "tests/fuzz/targets.hpp"

namespace tokmill::fuzz {

/// A record, a line feed, and a template.
void chats(std::string_view bytes) {
  const size_t line_end = std::min(bytes.find('\n'), bytes.size());
  const std::string source = "{% set _ = messages %}" + std::string(bytes.substr(line_end));
  const chat::ChatTemplate compiled(
      {{{"default", "template", source}}, {{"eos_token", "</s>"}}},
      {.date = "2025-01-02", .train_on = chat::TrainOn(bytes.size() % 3)});
  chat::ChatRenderer renderer(compiled);
  const auto [rendered, trained, losses, surrogate] =
      renderer.render(utf8::repair(bytes.substr(0, line_end)));
  require(utf8::find_invalid(rendered.text) == std::string_view::npos, "the text is valid");
  const uint32_t end = rendered.stretches.empty() ? 0 : rendered.stretches.back().end;
  require(end == rendered.text.size(), "each byte has an origin");
  for (const Span span : trained) require(span.begin <= span.end, "a span runs forwards");
}

}  // namespace tokmill::fuzz
