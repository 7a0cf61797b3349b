#include "lib/tokenizer/chat/chat_template.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/chat/chat_renderer.hpp"

namespace tokmill::chat {

using jinja::Value;

ChatTemplate::ChatTemplate(const ModelTemplates& model, ChatOptions options)
    : options_(std::move(options)) {
  if (!options_.date.empty() && !jinja::is_date(options_.date))
    throw UsageError("--date: {} is not a date, such as 2025-12-31", quote(options_.date));
  compile(model);
  gather_variables(model);
  for (const bool has_tools : {false, true}) {
    if (variants_[has_tools].program != nullptr) try_out(has_tools);
  }
}

void ChatTemplate::compile(const ModelTemplates& model) {
  for (const ModelTemplates::Template& each : model.templates) {
    if (each.name != "default" && each.name != "tool_use") continue;
    const auto program = with_place(each.place, [&] {
      auto compiled = std::make_shared<const jinja::Program>(each.source);
      if (!compiled->globals.contains("messages"))
        throw Error("this is no chat template, since it does not use `messages`");
      return compiled;
    });
    variants_[each.name == "tool_use"].program = program;
    hash_ = hash_bytes(each.name + each.source, hash_);
  }
  if (variants_[1].program == nullptr) variants_[1] = variants_[0];
  if (variants_[1].program == nullptr)
    throw UsageError("the model has no default chat template; name one with --chat-template FILE");
}

void ChatTemplate::gather_variables(const ModelTemplates& model) {
  const auto keep = [&](std::string_view text) {
    char* copy = space_.allocate<char>(text.size());
    return Value::of_text({copy, text.copy(copy, text.size())});
  };
  Value* date = space_.copy(jinja::Kind::kList, std::array{keep(options_.date)}).items;
  std::vector<Value> members{Value::of_text("strftime_now"),
                             Value::of_function(jinja::format_date, date)};
  for (const auto& [name, text] : model.special_tokens) {
    members.insert(members.end(), {keep(name), keep(text)});
    hash_ = hash_bytes(text, hash_bytes(name, hash_));
  }
  JsonValueReader reader;
  for (const auto& [name, json] : options_.variables) {
    if (name == "messages" || name == "add_generation_prompt")
      throw UsageError("--chat-var: tokmill sets {} itself", name);
    try {
      members.insert(members.end(), {keep(name), reader.read(space_, utf8::repair(json),
                                                             jinja::Origin::kTemplate)});
    } catch (const Error&) {
      throw UsageError(
          "--chat-var: {} is not JSON; write true, false, a number, or a string as in "
          "'{}=\"text\"'",
          quote(json), name);
    }
  }
  variables_ = make_object(space_, members);
  for (const char* name : {"bos_token", "eos_token"}) {
    if (reads(name) && variables_.find(name) == nullptr) missing_tokens_.emplace_back(name);
  }
}

bool ChatTemplate::reads(std::string_view name) const {
  return std::ranges::any_of(variants_, [&](const Variant& each) {
    return each.program != nullptr && each.program->globals.contains(name);
  });
}

/// A template may rightly refuse the trial's conversation, so only what it makes of one counts.
void ChatTemplate::try_out(bool has_tools) {
  constexpr std::string_view kTools =
      R"("tools": [{"type": "function", "function": {"name": "f", "description": "d",
          "parameters": {"type": "object", "properties": {}}}}], )";
  const bool needs_tools = has_tools && variants_[0].program != variants_[1].program;
  ChatRenderer renderer(*this);
  for (const std::string_view content : {R"("x")", R"([{"type": "text", "text": "x"}])"}) {
    const std::string exchange = fmt::format(
        R"({{"role": "user", "content": {0}}}, {{"role": "assistant", "content": {0}}})", content);
    const std::string record =
        fmt::format(R"({{{0}"messages": [{1}, {1}]}})", needs_tools ? kTools : "", exchange);
    const std::optional<Rendered> rendered = renderer.try_out(record);
    if (!rendered) continue;
    overhead_ = std::max(overhead_, rendered->text.size());
    const Value* eos = variables_.find("eos_token");
    const bool has_eos = eos != nullptr && eos->is(jinja::Kind::kText);
    variants_[has_tools].ending = learn_ending(*rendered, has_eos ? eos->text() : "");
    return;
  }
}

Json ChatTemplate::describe() const {
  Json variables = Json::Object{};
  for (const auto& [name, json] : options_.variables) variables.set(name, json);
  return Json::Object{{"template", spell_hash(hash_)},
                      {"variables", variables},
                      {"date", options_.date.empty() ? Json() : Json(options_.date)},
                      {"train_on", row_of(kTrainingChoices, options_.train_on).name}};
}

}  // namespace tokmill::chat
