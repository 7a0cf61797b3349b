#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::cmd {
namespace {

Option special_option(std::vector<TokenizerChoice::Special>& tokens) {
  const auto add = [&tokens](const std::string& value) {
    const size_t equals = value.rfind('=');
    const auto id = parse_integer<TokenId>(std::string_view(value).substr(equals + 1));
    if (equals == value.npos || equals == 0 || !id || *id >= kIdLimit) {
      throw UsageError("{} is not a token and an id below {}, such as '<|end|>=50257'",
                       quote(value), kIdLimit);
    }
    tokens.push_back({value.substr(0, equals), *id});
  };
  return {.names = "--special",
          .value_name = "TOKEN=ID",
          .help = "A special token that the file lacks; repeatable",
          .set = add,
          .repeats = true};
}

Option variable_option(chat::ChatOptions& options) {
  const auto add = [&options](const std::string& value) {
    const size_t equals = value.find('=');
    if (equals == value.npos || equals == 0)
      throw UsageError("{} is not a name and JSON, such as enable_thinking=false", quote(value));
    options.variables.emplace_back(value.substr(0, equals), value.substr(equals + 1));
  };
  return {.names = "--chat-var",
          .value_name = "NAME=JSON",
          .help = "A variable for the template; repeatable",
          .set = add,
          .repeats = true};
}

}  // namespace

Option rules_option(std::optional<Rules>& rules) {
  return choice("--rules", "Whose ids to give where they differ for a model", rules, kRules);
}

OptionGroup tokenizer_options(TokenizerChoice& choice, std::string help) {
  return {"Tokenizer",
          {text("-t,--tokenizer", "TOKENIZER", std::move(help), choice.name),
           rules_option(choice.rules),
           text("--pattern", "REGEX", "How to split text, for a file that does not say",
                choice.pattern),
           special_option(choice.special)}};
}

OptionGroup required_tokenizer_options(TokenizerChoice& choice) {
  OptionGroup group =
      tokenizer_options(choice, "A tokenizer file, a model folder, a hub name, or bytes");
  group.options[0].required = true;
  return group;
}

OptionGroup token_options(TokenOptions& options) {
  return {
      "Tokens",
      {flag("--append-eos", "End each document with the tokenizer's end token", options.append_eos),
       text("--eos-token", "TOKEN", "End each document with this token", options.eos_token),
       text("--bos-token", "TOKEN", "Begin each sequence with this token", options.bos_token),
       flag("--no-template", "Leave out what the tokenizer's template adds", options.use_template,
            false),
       choice("--special-tokens", "For one spelled in the text (default: match)",
              options.special_tokens, kSpecialTokenTreatments),
       token_length("--max-length", "Cut documents into sequences of at most N ids",
                    options.max_length, INT32_MAX),
       token_count("--stride", "How many ids those sequences overlap by", options.stride, INT32_MAX,
                   1024, 0)}};
}

OptionGroup ids_options(TokenOptions& options) {
  return {"Ids",
          {flag("--ids", "Records hold ids, as decode --ids --jsonl prints them", options.has_ids),
           flag("--mask", "Keep the mask that they have too", options.has_mask)}};
}

OptionGroup chat_options(TokenOptions& options) {
  return {"Conversations",
          {flag("--chat", "Records are conversations; also write which tokens to train on",
                options.is_chat),
           text("--chat-template", "FILE", "A Jinja template (default: the model's)",
                options.chat.template_path),
           variable_option(options.chat),
           text("--date", "YYYY-MM-DD", "Today, for a template that asks", options.chat.date),
           choice("--train-on", "Whose turns, or only the assistant's last (default: assistant)",
                  options.chat.train_on, chat::kTrainingChoices),
           choice("--too-long", "For one beyond --max-length (default: fail)", options.too_long,
                  kLengthTreatments)}};
}

}  // namespace tokmill::cmd
