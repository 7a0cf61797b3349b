#pragma once

#include <functional>
#include <memory>
#include <string>

#include "formats/base/json.hpp"
#include "lib/io/run_options.hpp"
#include "lib/tokenizer/chat/options.hpp"
#include "lib/tokenizer/tokenizer.hpp"
#include "lib/tokenizer/tokenizer_choice.hpp"

namespace tokmill {

class CompiledTokenizer;
class ModelFiles;

/// What `-t` names: a file, a model's folder, a model on the hub, or the built-in `bytes`.
class TokenizerSource {
 public:
  /// Sees or changes what was read, before it is put to use.
  using Adjust = std::function<void(TokenizerSpec&)>;

  /// Finds the files, downloading them if need be, and reads them, or maps what an earlier run has
  /// compiled from them. Throws an Error that names the file and its fault.
  TokenizerSource(const TokenizerChoice& choice, const RunOptions& run,
                  const Adjust& adjust = nullptr);

  /// The one that a manifest describes, if its files are still the same. Otherwise throws an Error.
  static TokenizerSource described_by(const Json& description, uint64_t rules_revision);

  const Tokenizer& tokenizer() const { return *tokenizer_; }

  /// A name that finds it again from any folder.
  const std::string& name() const { return choice_.name; }
  /// Of the main file. Empty for `bytes`.
  const std::string& path() const { return path_; }
  /// Of every file that has been read for it, and that no output may replace.
  std::vector<std::string> all_paths() const;
  /// Whether it is a fairseq dictionary.
  bool is_dictionary() const { return facts_.is_dictionary; }
  /// A hash of its files and options, and of what its configs change.
  std::string fingerprint() const;
  /// For a manifest.
  Json describe() const;

  /// The tokenizer's own end token. Throws an Error that lists the candidates if that is not clear.
  std::string find_eos();
  /// The same for its token of padding.
  std::string find_pad();
  /// As read_model_templates().
  chat::ModelTemplates read_chat_templates(const std::string& path);

 private:
  /// What reading the files has shown, besides the spec.
  struct Facts {
    std::string main_file;  // By its name among the ModelFiles.
    uint64_t hash = 0;
    bool is_dictionary = false;
    bool has_configured_eos = false;
    std::vector<std::string> warnings;
  };

  TokenizerSpec read_spec(const TokenizerChoice& choice, const RunOptions& run);
  void compile(TokenizerSpec spec, const Kernel& kernel, CompiledTokenizer* compiled);

  TokenizerChoice choice_;
  std::shared_ptr<ModelFiles> files_;  // Null for `bytes`.
  std::string path_;
  Facts facts_;
  std::unique_ptr<Tokenizer> tokenizer_;
};

}  // namespace tokmill
