#include "lib/encode/chat_job.hpp"

#include "lib/tokenizer/chat/chat_template.hpp"
#include "lib/tokenizer/chat/conversation.hpp"

namespace tokmill {

std::shared_ptr<const chat::ChatTemplate> load_chat_template(TokenizerSource& source,
                                                             const chat::ChatOptions& options,
                                                             const RunOptions& run) {
  auto loaded = std::make_shared<const chat::ChatTemplate>(
      source.read_chat_templates(options.template_path), options);
  for (const std::string& name : loaded->missing_tokens()) {
    run.warn(fmt::format(
        "the chat template uses {0}, which {1} does not define; --chat-var '{0}=\"TOKEN\"' sets it",
        name, source.name()));
  }
  for (const auto& [name, json] : options.variables) {
    if (!loaded->reads(name))
      run.warn(fmt::format("the chat template does not use the variable {}", quote(name)));
  }
  if (loaded->variant(false).ending.is_last_open)
    run.warn("the chat template writes no token after the last message, so none is trained there");
  return loaded;
}

Json adapt_to_chat(const TokenOptions& options, TokenizerSource& source, TokenizeJob& job,
                   InputOptions& reading, const RunOptions& run) {
  if (!reading.fields.joined.empty()) throw UsageError("--join is not for --chat");
  chat::ChatOptions chosen = options.chat;
  if (reading.has_chosen_key) chosen.key = reading.keys[0];
  const auto encoding = std::make_shared<const ChatEncoding>(ChatEncoding{
      &source.tokenizer(), load_chat_template(source, chosen, run), options.special_tokens,
      options.max_length, options.too_long.value_or(TooLong::kFail),
      reading.on_error == OnError::kReplace});
  job.make_source = [encoding] { return chat_encoder(*encoding); };
  job.framing.has_mask = true;

  assert(reading.needs_records);
  if (!chosen.key.empty()) reading.whole_record_fields.push_back(chosen.key);
  for (const std::string_view field : chat::kRecordFields)
    reading.whole_record_fields.emplace_back(field);
  // A template that adds much multiplies the ids, so a chunk must hold that much less.
  constexpr uint64_t kShortRecord = 256;
  reading.chunk_size =
      std::max<uint64_t>(1, reading.chunk_size / (1 + encoding->chat->overhead() / kShortRecord));

  Json settings = encoding->chat->describe();
  settings.set("key", chosen.key.empty() ? Json() : Json(chosen.key));
  settings.set("max_length", options.max_length);
  settings.set("too_long", row_of(kLengthTreatments, encoding->too_long).name);
  return settings;
}

}  // namespace tokmill
