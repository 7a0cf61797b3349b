#include "lib/tokenizer/spec_loader.hpp"

#include <filesystem>
#include <map>

#include "formats/base/bytes.hpp"
#include "formats/base/strings.hpp"
#include "formats/tokenizer/dictionary.hpp"
#include "formats/tokenizer/readers.hpp"
#include "formats/tokenizer/sentencepiece_proto.hpp"
#include "formats/tokenizer/transformers/following.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kTokenizerConfig = "tokenizer_config.json";

/// What a model may have in place of tokenizer.json, the most complete first.
constexpr std::string_view kOtherMainFiles[] = {
    "tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "vocab.json",
    "encoder.json",    "vocab.txt",    "tiktoken.model",          "tekken.json"};

std::optional<Rules> rules_of(const TokenizerChoice& choice) {
  return choice.rules ? choice.rules : choice.usual_rules;
}

bool may_follow_configs(const TokenizerChoice& choice) {
  return rules_of(choice) != Rules::kFile && choice.pattern.empty();
}

class SpecLoader {
 public:
  SpecLoader(const TokenizerChoice& choice, ModelFiles& files, const RunOptions& run)
      : choice_(choice),
        files_(files),
        run_(run),
        rules_(rules_of(choice)),
        is_model_(files.named_file().empty()),
        path_(files.named_file()),
        hash_(hash_bytes(choice.pattern)) {}

  LoadedSpec load() {
    if (is_model_) path_ = files_.find("tokenizer.json").value_or("");
    std::optional<TokenizerSpec> spec;
    Json components;
    if (!path_.empty()) spec = read_main_file(components);
    const bool is_tokenizer_json = !components.is_null();
    const bool may_follow = may_follow_configs(choice_);
    if (may_follow && (is_model_ || (rules_ && is_tokenizer_json))) {
      follow_configs(spec, components);
    } else if (may_follow && choice_.rules) {
      throw UsageError(
          "--rules {} is for a model's folder, its name on the hub, or its tokenizer.json",
          name_of(*rules_));
    }
    if (!spec) {
      path_ = find_other_main_file();
      spec = read_main_file(components);
    }
    return {std::move(*spec), path_, hash_, has_configured_eos_};
  }

 private:
  /// Each file is read, and hashed, once.
  const Buffer<char>& read(const std::string& path) {
    if (const auto found = contents_.find(path); found != contents_.end()) return found->second;
    if (const auto status = status_of(path); status && status->size > ModelFiles::kLargestFile) {
      const std::string head = read_head(path, 64);
      with_place(path, [&] { refuse_foreign_tokenizer(head); });
      throw Error("{}: too large to be a tokenizer", path);
    }
    const Buffer<char>& bytes = contents_[path] = files_.read(path);
    hash_ = hash_bytes(view(bytes), hash_);
    return bytes;
  }

  std::string find_other_main_file() {
    for (const std::string_view name : kOtherMainFiles) {
      if (auto path = files_.find(name)) return *path;
    }
    if (files_.is_on_hub()) {
      throw Error(
          "{} is no local file, and as a model on the hub: it was not found, or has no tokenizer; "
          "check the name",
          choice_.name);
    }
    if (const auto name = files_.find_by_ending(".gguf")) {
      throw Error(
          "{}: {} is a GGUF file, whose tokenizer is not supported; name the model that it was "
          "converted from",
          choice_.name, *name);
    }
    throw Error(
        "{}: the folder holds no tokenizer; it has none of tokenizer.json, {}, so name the file "
        "itself",
        choice_.name, join(kOtherMainFiles, ", "));
  }

  /// `components` gets those of a tokenizer.json.
  TokenizerSpec read_main_file(Json& components) {
    const Buffer<char>& bytes = read(path_);
    const std::string_view file = view(bytes);
    const bool is_json = path_.ends_with(".json");
    return with_place(path_, [&] {
      if (file.empty()) throw Error("the tokenizer file is empty");
      refuse_foreign_tokenizer(file);
      if (sentencepiece::looks_like_model(file)) return with_own_pattern(read_sentencepiece(file));
      if (!path_.ends_with(".tiktoken") && !is_json && looks_like_dictionary(file))
        return with_own_pattern(read_dictionary(file));
      if (looks_like_tiktoken(file)) return read_tiktoken_with_config(file);
      if (path_.ends_with(".txt") && !file.starts_with("#version")) {
        const Json config = files_.read_config(kTokenizerConfig);
        hash_ = hash_bytes(config.dump(), hash_);
        return with_own_pattern(read_wordpiece_vocab(file, config));
      }
      if (!is_json && file.substr(0, 16).find('{') == file.npos) {
        throw Error(
            "not a tokenizer.json, SentencePiece model, tiktoken file, tekken.json, vocab.json, "
            "vocab.txt or list of word counts");
      }
      if (looks_like_tekken(file)) return with_own_pattern(read_tekken(file));
      if (auto spec = read_tokenizer_json(bytes, &components))
        return with_own_pattern(std::move(*spec));
      return read_vocab_and_merges(bytes, view(read(find_merges())), choice_.pattern);
    });
  }

  TokenizerSpec with_own_pattern(TokenizerSpec spec) const {
    if (!choice_.pattern.empty())
      throw UsageError("{} says how to split text, so --pattern does not apply", path_);
    return spec;
  }

  std::string find_merges() {
    const std::string own =
        replace_all(std::filesystem::path(path_).filename().native(), "vocab.json", "merges.txt");
    for (const std::string& name : {own.ends_with(".txt") ? own : "vocab.bpe",
                                    std::string("merges.txt"), std::string("vocab.bpe")}) {
      if (const auto path = files_.find(name)) return *path;
    }
    throw Error("this is a bare vocabulary, and neither merges.txt nor vocab.bpe lies beside it");
  }

  /// A model's config names its special tokens. Kimi's file is nothing without it.
  TokenizerSpec read_tiktoken_with_config(std::string_view file) {
    const bool reads_config = (is_model_ && rules_ != Rules::kFile) ||
                              (path_.ends_with("tiktoken.model") && choice_.pattern.empty());
    const Json config = reads_config ? files_.read_config(kTokenizerConfig) : Json();
    TokenizerSpec spec = read_tiktoken(file, choice_.pattern, is_kimi(config));
    for (auto& [id, token] : transformers::read_listed_tokens(config)) {
      token.id = id;
      token.normalized = false;
      hash_ = hash_bytes(token.content, hash_ + id);
      declare_token(spec, std::move(token));
    }
    return spec;
  }

  /// Leaves no `spec` if the model has no tokenizer.json, and its main file is to be read alone.
  void follow_configs(std::optional<TokenizerSpec>& spec, const Json& components) {
    transformers::ModelFolder folder{files_.read_configs()};
    if (const std::string unread = files_.describe_unread(); !unread.empty()) {
      if (!spec && folder.configs.tokenizer.is_null())
        throw Error("{} has no tokenizer.json, so its ids depend on its configs; {}", choice_.name,
                    unread);
      run_.warn(fmt::format("{}: {}; if it has, some ids may be wrong", choice_.name, unread));
    }
    if (folder.configs.empty() || (spec && components.is_null())) return;
    if (!spec && is_kimi(folder.configs.tokenizer)) return;
    if (spec) folder.tokenizer_json.emplace(std::move(*spec), components);
    const bool has_tokenizer_json = spec.has_value();
    folder.read = [&](std::string_view name) -> const Buffer<char>* {
      const auto path = files_.find(name);
      if (path && path_.empty()) path_ = *path;
      return path ? &read(*path) : nullptr;
    };
    // What only the other version reads has no bearing on the ids.
    const uint64_t hash_of_file = hash_;
    transformers::Followed followed =
        with_place(choice_.name, [&] { return transformers::follow(std::move(folder), rules_); });
    spec = std::move(followed.spec);
    has_configured_eos_ = spec && !spec->eos_token.empty();
    if (has_tokenizer_json) hash_ = hash_of_file;
    if (followed.hash != 0) hash_ = hash_bytes(bytes_of_value(followed.hash), hash_);
    warn_of(followed, has_tokenizer_json);
  }

  void warn_of(const transformers::Followed& followed, bool has_tokenizer_json) const {
    if (!followed.doubt.empty()) {
      run_.warn(
          fmt::format("{}: {}, so Transformers may give other ids; --rules file takes the file's "
                      "without a warning",
                      choice_.name, followed.doubt));
    }
    if (followed.difference.empty() || choice_.rules) return;
    const char* followed_one = has_tokenizer_json ? "tokenizer.json" : "Transformers 4";
    run_.warn(fmt::format(
        "{}: Transformers 4 and 5 give different ids: {}; there tokmill follows {}, unless --rules "
        "file|transformers4|transformers5 chooses",
        choice_.name, followed.difference, rules_ ? "Transformers 5" : followed_one));
  }

  const TokenizerChoice& choice_;
  ModelFiles& files_;
  const RunOptions& run_;
  std::optional<Rules> rules_;
  bool is_model_;
  std::string path_;
  uint64_t hash_;
  bool has_configured_eos_ = false;
  std::map<std::string, Buffer<char>> contents_;  // By path.
};

}  // namespace

LoadedSpec load_spec(const TokenizerChoice& choice, ModelFiles& files, const RunOptions& run) {
  return SpecLoader(choice, files, run).load();
}

std::vector<std::string> chief_files(const TokenizerChoice& choice, const ModelFiles& files) {
  if (!files.named_file().empty()) return {""};
  if (!may_follow_configs(choice)) return {"tokenizer.json"};
  return {"tokenizer.json", std::string(kTokenizerConfig), "config.json"};
}

}  // namespace tokmill
