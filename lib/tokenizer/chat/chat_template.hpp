#pragma once

#include <memory>

#include "formats/base/json.hpp"
#include "lib/tokenizer/chat/jinja/program.hpp"
#include "lib/tokenizer/chat/options.hpp"
#include "lib/tokenizer/chat/turns.hpp"

namespace tokmill::chat {

/// A model's chat template with all that it is given, compiled and tried. Immutable.
class ChatTemplate {
 public:
  /// One of its templates.
  struct Variant {
    std::shared_ptr<const jinja::Program> program;  ///< Null if there is none.
    TurnEnding ending;
  };

  /// Throws an Error that names what cannot be done, before any conversation is read.
  ChatTemplate(const ModelTemplates& model, ChatOptions options);
  ChatTemplate(const ChatTemplate&) = delete;
  ChatTemplate& operator=(const ChatTemplate&) = delete;

  const ChatOptions& options() const { return options_; }
  const Variant& variant(bool has_tools) const { return variants_[has_tools]; }
  /// An object of the special tokens and the options' variables.
  const jinja::Value& variables() const { return variables_; }
  /// The bytes that it adds to a short conversation.
  size_t overhead() const { return overhead_; }
  /// The special tokens that it names, and that the model's files do not.
  const std::vector<std::string>& missing_tokens() const { return missing_tokens_; }
  /// Whether any of its templates names the variable.
  bool reads(std::string_view name) const;

  /// All that bears on the result, for a manifest.
  Json describe() const;

 private:
  void compile(const ModelTemplates& model);
  void gather_variables(const ModelTemplates& model);
  void try_out(bool has_tools);

  ChatOptions options_;
  Variant variants_[2];  // Without tools, and with.
  jinja::Workspace space_;
  jinja::Value variables_;
  std::vector<std::string> missing_tokens_;
  uint64_t hash_ = 0;
  size_t overhead_ = 0;
};

}  // namespace tokmill::chat
