#include "formats/tokenizer/transformers/following.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/tokenizer/readers.hpp"
#include "formats/tokenizer/sentencepiece_proto.hpp"
#include "formats/tokenizer/transformers/added_tokens.hpp"
#include "formats/tokenizer/transformers/class_choice.hpp"
#include "formats/tokenizer/transformers/conversion.hpp"
#include "formats/tokenizer/transformers/differences.hpp"

namespace tokmill::transformers {
namespace {

/// What one version makes of a folder.
struct Version {
  std::string class_name;
  bool is_known = false;
  std::optional<Recipe> recipe;  // Nothing if it would fail, or tokmill cannot tell.
};

/// Builds the recipes of both versions, and reads each file once.
class Builder {
 public:
  explicit Builder(const ModelFolder& folder) : folder_(folder), file_(folder.tokenizer_json) {}

  Version build(Rules rules) {
    const bool is_byte_level = file_ && mentions_byte_level(*file_);
    Version version{choose_class(folder_.configs, rules, is_byte_level)};
    const TokenizerClass* kind = find_class(version.class_name);
    version.is_known = kind != nullptr;
    // Any class adds the tokens that the configs list.
    version.recipe = build_as(version.is_known ? *kind : *find_class(""), rules);
    return version;
  }

 private:
  static bool mentions_byte_level(const Recipe& recipe) {
    return (recipe.pre_tokenizer.dump() + recipe.decoder.dump()).find("\"ByteLevel\"") !=
           std::string::npos;
  }

  /// Whether Transformers 4 would rather pass over tokenizer.json.
  static bool asks_to_convert(const TokenizerClass& kind, const Settings& settings) {
    if (!settings.is_4 || kind.file.empty()) return false;
    const bool for_prefix =
        kind.converts_for_prefix_in_4 && !settings["add_prefix_space"].is_null();
    return for_prefix || settings.flag("from_slow");
  }

  std::optional<Recipe> build_as(const TokenizerClass& kind, Rules rules) {
    Settings settings(folder_.configs, rules, Json::parse(kind.defaults), file_.has_value());
    if (asks_to_convert(kind, settings) && folder_.read(kind.file) != nullptr)
      settings.converts = true;
    std::optional<Converted> start =
        settings.converts ? convert(kind, settings) : Converted{*file_};
    if (!start) return std::nullopt;

    Recipe& recipe = start->recipe;
    if (kind.build != nullptr && (settings.converts || !settings.is_4)) {
      recipe.forget_added_tokens();
      kind.build(recipe, settings);
    }
    const auto* unigram = std::get_if<spec::Unigram>(&recipe.model);
    if (unigram != nullptr && unigram->unknown != kNoToken &&
        unigram->unknown >= recipe.tables->scores.size())
      return std::nullopt;
    if (settings.is_4) amend_in_4(recipe, kind, settings);

    FileTokens files{.of_sentencepiece = start->tokens};
    if (file_) files.of_tokenizer_json = file_->added_tokens();
    add_configured_tokens(recipe, kind, settings, files);
    if (kind.frame != nullptr) kind.frame(recipe, settings);
    recipe.splits_special_tokens = settings.flag("split_special_tokens");
    recipe.eos_token = settings.token("eos_token");
    return std::move(recipe);
  }

  static void amend_in_4(Recipe& recipe, const TokenizerClass& kind, const Settings& settings) {
    // Every class does this, but not within a Sequence.
    if (recipe.pre_tokenizer["type"] == Json("ByteLevel"))
      recipe.pre_tokenizer.set("add_prefix_space", settings.flag("add_prefix_space"));
    if (kind.amend_in_4 != nullptr) kind.amend_in_4(recipe, settings);
  }

  /// Nothing if the folder lacks the class's own files.
  std::optional<Converted> convert(const TokenizerClass& kind, const Settings& settings) {
    if (kind.file.empty() || (settings.is_4 && !kind.converts_in_4)) return std::nullopt;
    const Buffer<char>* file = folder_.read(kind.file);
    if (file == nullptr) return std::nullopt;
    return with_place(kind.file, [&]() -> std::optional<Converted> {
      refuse_foreign_tokenizer(view(*file));
      if (kind.arrange != nullptr) {
        if (!sentencepiece::looks_like_model(view(*file))) return std::nullopt;
        return convert_sentencepiece(view(*file), kind, settings);
      }
      if (!bare_.contains(kind.file)) bare_.emplace(kind.file, read_bare(kind.file, *file));
      return Converted{bare_.at(kind.file)};
    });
  }

  Recipe read_bare(std::string_view name, const Buffer<char>& file) const {
    if (name == "vocab.txt") return {TokenizerSpec{.vocabulary = read_word_list(view(file))}, {}};
    const Buffer<char>* merges = folder_.read("merges.txt");
    if (merges == nullptr) throw Error("merges.txt does not lie beside it");
    return {read_bare_bpe(file, view(*merges)), {}};
  }

  const ModelFolder& folder_;
  const std::optional<Recipe>& file_;
  std::map<std::string_view, Recipe> bare_;  // By the name of the vocabulary's file.
};

/// The file's recipe, without the added tokens that both versions leave out.
Recipe without_dropped_tokens(const Recipe& file, const Recipe& in_4, const Recipe& in_5) {
  Recipe rest = file;
  rest.forget_added_tokens();
  for (const spec::AddedToken& token : file.added_tokens()) {
    if (in_4.find_added(token.content) != nullptr || in_5.find_added(token.content) != nullptr)
      rest.put(token);
  }
  return rest;
}

/// The file's recipe, with each part that both versions change in the same way.
Recipe common_ground(const Recipe& file, const Recipe& in_4, const Recipe& in_5) {
  Recipe common = without_dropped_tokens(file, in_4, in_5);
  // The two steps work together, so one is taken only with the other as Transformers 4 has it.
  const bool takes_steps = (same_normalizer(in_4, in_5) || same_normalizer(in_4, file)) &&
                           (same_pre_tokenizer(in_4, in_5) || same_pre_tokenizer(in_4, file));
  const bool changes_steps = !same_normalizer(in_4, file) || !same_pre_tokenizer(in_4, file);
  if (takes_steps && changes_steps) {
    common.normalizer = in_4.normalizer;
    common.pre_tokenizer = in_4.pre_tokenizer;
    common.decoder = in_4.decoder;
  }
  const bool changes_framing = !same_framing(in_4, file) || (takes_steps && changes_steps);
  if (same_framing(in_4, in_5) && changes_framing) common.framing = in_4.framing;
  for (const spec::AddedToken& token : in_4.added_tokens()) {
    // A new token that both add counts even if they give it different flags.
    const spec::AddedToken* in_other = in_5.find_added(token.content);
    const bool is_new_in_both = in_other != nullptr && in_other->id == token.id &&
                                file.find_added(token.content) == nullptr;
    const bool is_agreed = is_new_in_both || has_same_token(in_4, token, in_5);
    if (is_agreed && !has_same_token(in_4, token, file)) common.put(token);
  }
  common.splits_special_tokens = in_4.splits_special_tokens;
  if (in_4.eos_token == in_5.eos_token && common.find(in_4.eos_token) != kNoToken)
    common.eos_token = in_4.eos_token;
  return common;
}

void check_known(const Version& version, const ModelFolder& folder, Followed& out) {
  if (version.is_known) return;
  if (!folder.tokenizer_json) {
    throw Error(
        "the tokenizer class {} is not supported, and there is no tokenizer.json; make one with "
        "save_pretrained(), or pass --rules file for the ids of the vocabulary's file alone",
        quote(version.class_name));
  }
  out.doubt =
      fmt::format("the tokenizer class {} is unknown, and may change the steps of tokenizer.json",
                  quote(version.class_name));
}

/// For a version without a recipe.
std::string describe_failure(const Version& version, int number) {
  if (version.class_name.empty()) {
    return fmt::format(
        "Transformers {} takes no class for it, and converts its vocabulary by rules that tokmill "
        "lacks",
        number);
  }
  return fmt::format("Transformers {} cannot build the class {} from these files", number,
                     quote(version.class_name));
}

/// For a folder from which neither version has built a tokenizer.
std::string describe_unbuilt(const ModelFolder& folder, const Version& in_4, const Version& in_5) {
  const std::string& name = in_4.class_name.empty() ? in_5.class_name : in_4.class_name;
  if (!name.empty()) return fmt::format("it lacks the files of its class, {}", name);
  const Buffer<char>* model = folder.read("tokenizer.model");
  const bool is_converted = model != nullptr && sentencepiece::looks_like_model(view(*model));
  return is_converted ? "its configs name no class for its SentencePiece model" : "";
}

/// Empty unless the config has a setting that may change ids, and that no recipe follows.
std::string describe_unfollowed(const Json& config) {
  for (const char* key : {"fast_tokenizer_files", "fix_mistral_regex"}) {
    if (!config[key].is_null() && config[key] != Json(false))
      return fmt::format("tokmill does not follow the setting {}", key);
  }
  return "";
}

}  // namespace

Followed follow(ModelFolder folder, std::optional<Rules> version) {
  const std::optional<Recipe>& file = folder.tokenizer_json;
  Builder builder(folder);
  Version in_4 = builder.build(Rules::kTransformers4);
  Version in_5 = builder.build(Rules::kTransformers5);
  Followed out{.doubt = describe_unfollowed(folder.configs.tokenizer)};
  if (version != Rules::kTransformers5) check_known(in_4, folder, out);
  if (version == Rules::kTransformers5 || (!version && (file || !in_4.recipe)))
    check_known(in_5, folder, out);
  if (!in_4.recipe && !in_5.recipe && !file) {
    if (out.doubt.empty()) out.doubt = describe_unbuilt(folder, in_4, in_5);
    return out;
  }

  std::optional<Recipe> chosen;
  if (version) {
    const bool is_4 = version == Rules::kTransformers4;
    const Version& wanted = is_4 ? in_4 : in_5;
    chosen = wanted.recipe;
    if (!chosen) {
      throw UsageError("{}: {}; save it with a tokenizer.json, or choose other --rules",
                       folder.configs.name, describe_failure(wanted, is_4 ? 4 : 5));
    }
  } else if (!file) {
    chosen = in_4.recipe ? in_4.recipe : in_5.recipe;
  } else {
    chosen = common_ground(*file, in_4.recipe.value_or(*file), in_5.recipe.value_or(*file));
  }
  if (in_4.recipe && in_5.recipe) {
    out.difference = describe_differences(*in_4.recipe, *in_5.recipe);
  } else if (in_4.recipe) {
    out.difference = describe_failure(in_5, 5);
  } else if (in_5.recipe && !describe_differences(*chosen, *in_5.recipe).empty()) {
    out.difference = describe_failure(in_4, 4);
  }
  if (!file || !describe_differences(*file, *chosen).empty()) {
    const bool has_own_tables = !file || chosen->tables != file->tables;
    out.hash =
        hash_bytes(has_own_tables ? bytes_of(chosen->tables->merges) : "", hash_recipe(*chosen));
  }
  out.spec = std::move(*chosen).finish();
  return out;
}

}  // namespace tokmill::transformers
