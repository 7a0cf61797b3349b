#include "lib/tokenizer/tokenizer_source.hpp"

#include <map>

#include "formats/base/bytes.hpp"
#include "formats/base/strings.hpp"
#include "formats/tokenizer/readers.hpp"
#include "lib/tokenizer/compiled_tokenizer.hpp"
#include "lib/tokenizer/model_templates.hpp"
#include "lib/tokenizer/spec_loader.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kWellKnownEnds[] = {"<|endoftext|>",
                                               "<|end_of_text|>",
                                               "</s>",
                                               "<eos>",
                                               "[SEP]",
                                               "[EOS]",
                                               "<|eot_id|>",
                                               "<|im_end|>",
                                               "<end_of_turn>",
                                               "<|return|>",
                                               "<\uFF5Cend\u2581of\u2581sentence\uFF5C>"};

void check_no_conflict(std::span<const TokenizerChoice::Special> tokens) {
  std::map<TokenId, std::string_view> contents;
  std::map<std::string_view, TokenId> ids;
  for (const auto& [content, id] : tokens) {
    const std::string_view earlier_content = contents.emplace(id, content).first->second;
    if (earlier_content != content) {
      throw UsageError("--special: {} and {} cannot both have the id {}", quote(earlier_content),
                       quote(content), id);
    }
    const TokenId earlier_id = ids.emplace(content, id).first->second;
    if (earlier_id != id)
      throw UsageError("--special: {} cannot be both {} and {}", quote(content), earlier_id, id);
  }
}

std::string describe_path(const Tokenizer& tokenizer, const Kernel& kernel) {
  const std::string own_kernel = fmt::format("the {} kernel", kernel.name);
  const Named<Engine> names[] = {{Engine::kKernel, own_kernel},
                                 {Engine::kTable, "a table"},
                                 {Engine::kRe2, "RE2"},
                                 {Engine::kOniguruma, "Oniguruma"}};
  std::vector<std::string_view> engines;
  for (const Engine engine : tokenizer.pre_tokenizer().engines())
    engines.push_back(row_of(names, engine).name);
  const char* cached = tokenizer.word_scan() != nullptr ? "words" : "pieces";
  if (engines.empty()) return fmt::format("no split pattern; {} are cached", cached);
  return fmt::format("the split pattern runs on {}; {} are cached", join(engines, ", then "),
                     cached);
}

}  // namespace

TokenizerSource::TokenizerSource(const TokenizerChoice& choice, const RunOptions& run,
                                 const Adjust& adjust)
    : choice_(choice) {
  check_no_conflict(choice.special);
  const Kernel kernel = chosen_kernel();
  std::optional<CompiledTokenizer> compiled;
  if (choice.name != "bytes") {
    files_ = std::make_shared<ModelFiles>(choice.name, run);
    choice_.name = files_->name();
    if (!adjust) compiled.emplace(choice, kernel, *files_, run);
  }

  if (std::optional<TableStore> store = compiled ? compiled->find() : std::nullopt) {
    facts_ = store->next<Facts>();
    for (const std::string& warning : facts_.warnings) run.warn(warning);
    path_ = files_->path_of(facts_.main_file);
    tokenizer_ = std::make_unique<Tokenizer>(store->next<TokenizerSpec>(), kernel, *store);
  } else {
    TokenizerSpec spec = read_spec(choice, run);
    if (adjust) adjust(spec);
    compile(std::move(spec), kernel, compiled ? &*compiled : nullptr);
  }
  run.detail(describe_path(*tokenizer_, kernel));
}

TokenizerSpec TokenizerSource::read_spec(const TokenizerChoice& choice, const RunOptions& run) {
  LoadedSpec loaded;
  if (files_ == nullptr) {
    loaded = {bytes_tokenizer(), "", hash_bytes(choice.pattern)};
  } else {
    RunOptions noting = run;
    noting.on_warning = [&](const std::string& warning) {
      facts_.warnings.push_back(warning);
      run.warn(warning);
    };
    loaded = load_spec(choice, *files_, noting);
    facts_.main_file = files_->name_at(loaded.path);
  }
  path_ = loaded.path;
  facts_.hash = loaded.hash;
  facts_.is_dictionary = loaded.spec.eos_id != kNoToken;
  facts_.has_configured_eos = loaded.has_configured_eos;
  for (const auto& [content, id] : choice.special) {
    try {
      declare_token(loaded.spec, {.content = content, .id = id, .special = true});
    } catch (const Error& error) {
      throw UsageError("--special: {}", error.what());
    }
    facts_.hash = hash_bytes(content, facts_.hash + id);
  }
  return std::move(loaded.spec);
}

void TokenizerSource::compile(TokenizerSpec spec, const Kernel& kernel,
                              CompiledTokenizer* compiled) {
  TableStore store = compiled != nullptr ? compiled->begin() : TableStore();
  spec.vocabulary.freeze();
  store.add(facts_);
  if (store.is_recording()) store.add(outline_of(spec));
  tokenizer_ = with_place(
      path_, [&] { return std::make_unique<Tokenizer>(std::move(spec), kernel, store); });
  if (compiled != nullptr) compiled->finish(store);
}

TokenizerSource TokenizerSource::described_by(const Json& description, uint64_t rules_revision) {
  TokenizerChoice choice{description.at("name").string(), description["pattern"].string_or("")};
  // The first release read no configs.
  if (rules_revision < 2) choice.rules = Rules::kFile;
  if (description.contains("rules")) choice.rules = rules_named(description["rules"].string());
  if (description.contains("special")) {
    for (const Json& token : description["special"].array())
      choice.special.push_back(
          {token.at("token").string(), TokenId(token.at("id").count() % kIdLimit)});
  }
  TokenizerSource source(choice, {});
  if (description["fingerprint"] != Json(source.fingerprint()))
    throw Error("{} has changed since the dataset was made", source.name());
  return source;
}

std::vector<std::string> TokenizerSource::all_paths() const {
  return files_ != nullptr ? files_->paths() : std::vector<std::string>();
}

std::string TokenizerSource::fingerprint() const { return spell_hash(facts_.hash); }

Json TokenizerSource::describe() const {
  Json description = Json::Object{{"name", spell_name(name())},
                                  {"fingerprint", fingerprint()},
                                  {"vocabulary_size", tokenizer_->vocabulary_size()}};
  if (!choice_.pattern.empty()) description.set("pattern", choice_.pattern);
  if (choice_.rules) description.set("rules", name_of(*choice_.rules));
  Json::Array special;
  for (const auto& [content, id] : choice_.special)
    special.emplace_back(Json::Object{{"token", content}, {"id", id}});
  if (!special.empty()) description.set("special", std::move(special));
  return description;
}

chat::ModelTemplates TokenizerSource::read_chat_templates(const std::string& path) {
  return read_model_templates(files_.get(), *tokenizer_, path);
}

std::string TokenizerSource::find_pad() {
  std::vector<std::string> candidates;
  for (const char* config : {"tokenizer_config.json", "special_tokens_map.json"}) {
    if (files_ != nullptr)
      candidates.push_back(configured_token(files_->read_config(config), "pad_token"));
  }
  candidates.insert(candidates.end(), {"<pad>", "[PAD]", "<|pad|>"});
  for (const std::string& token : candidates) {
    if (!token.empty() && tokenizer_->find(token) != kNoToken) return token;
  }
  throw UsageError("{} has no token for padding; most such models pad with eos", name());
}

std::string TokenizerSource::find_eos() {
  if (files_ != nullptr && !facts_.has_configured_eos) {
    constexpr std::string_view kConfig = "tokenizer_config.json";
    std::string configured = configured_token(files_->read_config(kConfig), "eos_token");
    if (!configured.empty() && tokenizer_->find(configured) == kNoToken) {
      throw UsageError(
          "{} names the end token {}, which the tokenizer lacks; name another with --eos-token",
          kConfig, quote(configured));
    }
    if (!configured.empty()) return configured;
  }
  if (tokenizer_->find(tokenizer_->eos_token()) != kNoToken && !tokenizer_->eos_token().empty())
    return tokenizer_->eos_token();
  // Where a tokenizer marks its special tokens, an ordinary "</s>" is just text.
  const std::vector<std::string>& special = tokenizer_->special_tokens();
  std::vector<std::string> candidates;
  for (const std::string_view token : kWellKnownEnds) {
    const bool counts = special.empty() || std::count(special.begin(), special.end(), token) > 0;
    if (counts && tokenizer_->find(token) != kNoToken) candidates.emplace_back(token);
  }
  if (candidates.size() == 1) return candidates[0];
  if (candidates.empty())
    candidates.assign(special.begin(),
                      special.begin() + std::min<ptrdiff_t>(std::ssize(special), 12));
  throw UsageError(
      "{} does not say which token ends a document; name it with --eos-token (candidates: {})",
      name(), candidates.empty() ? "none" : join(candidates, ", "));
}

}  // namespace tokmill
