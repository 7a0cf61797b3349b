#include "lib/tokenizer/model_templates.hpp"

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/transformers/class_choice.hpp"
#include "formats/tokenizer/transformers/classes.hpp"

namespace tokmill {
namespace {

using Templates = std::vector<chat::ModelTemplates::Template>;

/// A config has one template, or a list of named ones.
Templates configured_templates(const Json& config, const std::string& place) {
  const Json& value = config["chat_template"];
  if (value.is_null()) return {};
  return with_place(place, [&] {
    if (!value.is_array()) return Templates{{"default", place + ": chat_template", value.string()}};
    Templates all;
    for (const Json& entry : value.array()) {
      const std::string& name = entry.at("name").string();
      all.push_back({name, fmt::format("{}: chat_template {}", place, quote(name)),
                     entry.at("template").string()});
    }
    return all;
  });
}

Templates templates_in_file(const std::string& path) {
  constexpr uint64_t kLargest = uint64_t{64} << 20;
  if (status_of(path).value_or(FileStatus()).size > kLargest)
    throw Error("{}: too large to be a chat template", path);
  const Buffer<char> bytes = read_file(path);
  const std::string_view text = utf8::without_mark(view(bytes));
  if (!path.ends_with(".json")) return {{"default", path, std::string(text)}};
  Templates found = configured_templates(with_place(path, [&] { return Json::parse(text); }), path);
  if (found.empty()) throw Error("{}: it has no \"chat_template\"", path);
  return found;
}

Templates own_templates(ModelFiles& files, const Json& config) {
  const Templates configured = configured_templates(config, files.name());
  Templates found;
  for (const auto& [name, file] :
       {std::pair("default", "chat_template.jinja"),
        std::pair("tool_use", "additional_chat_templates/tool_use.jinja")}) {
    if (const auto path = files.find_if_known(file))
      found.push_back({name, *path, std::string(view(files.read(*path)))});
  }
  return found.empty() ? configured : found;
}

/// Those of the configs, with the defaults of the model's class.
std::map<std::string, std::string> configured_tokens(const transformers::Configs& configs,
                                                     bool is_byte_level) {
  using namespace transformers;
  const TokenizerClass* kind =
      configs.empty() ? nullptr
                      : find_class(choose_class(configs, Rules::kTransformers5, is_byte_level));
  const Settings settings(configs, Rules::kTransformers5,
                          Json::parse(kind != nullptr ? kind->defaults : "{}"), true);
  std::map<std::string, std::string> tokens;
  for (const std::string_view role : kTokenRoles) {
    if (!settings[role].is_null()) tokens.emplace(role, settings.token(role));
  }
  for (const Json* config :
       {&settings["extra_special_tokens"], &configs.special_tokens_map, &configs.tokenizer}) {
    if (!config->is_object()) continue;
    for (const auto& [name, value] : config->object()) {
      if (name.ends_with("_token") && (value.is_string() || value.contains("content")))
        tokens.emplace(name, read_added_token(value, true).content);
    }
  }
  return tokens;
}

}  // namespace

chat::ModelTemplates read_model_templates(ModelFiles* files, const Tokenizer& tokenizer,
                                          const std::string& path) {
  const transformers::Configs configs =
      files != nullptr ? files->read_configs() : transformers::Configs();
  chat::ModelTemplates model;
  if (!path.empty()) {
    model.templates = templates_in_file(path);
  } else if (files != nullptr) {
    model.templates = own_templates(*files, configs.tokenizer);
  }
  if (model.templates.empty()) {
    const std::string unread = files != nullptr ? files->describe_unread() : "";
    throw UsageError(
        "{} has no chat template{}; take a model's instruct variant, or name one with "
        "--chat-template FILE",
        files != nullptr ? files->name() : "bytes", unread.empty() ? "" : " (" + unread + ")");
  }
  std::map<std::string, std::string> tokens = configured_tokens(configs, tokenizer.is_byte_level());
  if (configs.empty() && !tokenizer.eos_token().empty())
    tokens.emplace("eos_token", tokenizer.eos_token());
  model.special_tokens.assign(tokens.begin(), tokens.end());
  return model;
}

}  // namespace tokmill
