#include "formats/tokenizer/transformers/differences.hpp"

#include <algorithm>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/tokenizer/components.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill::transformers {
namespace {

spec::Normalizer hide_spaces() {
  return spec::Replace{spec::Pattern{.text = " "}, std::string(kSpaceMarker)};
}

/// Whether it is matched after normalizing, and marking spaces before that may change where.
bool may_see_marked_spaces(const spec::AddedToken& token) {
  const auto is_visible_ascii = [](char c) { return c > ' ' && c <= '~'; };
  const bool is_plain = std::all_of(token.content.begin(), token.content.end(), is_visible_ascii);
  return token.normalized && (!is_plain || token.lstrip || token.rstrip);
}

/// A pre-tokenizer that only marks spaces counts as the normalizer that does so, unless an added
/// token can tell the two apart.
TokenizerSpec steps_of(const Recipe& recipe) {
  TokenizerSpec steps;
  add_normalizer(steps, recipe.normalizer);
  add_pre_tokenizer(steps, recipe.pre_tokenizer);
  const std::vector<spec::PreTokenizer> only_marks{
      spec::MarkSpaces{std::string(kSpaceMarker), spec::Prefix::kNever}};
  const auto& added = recipe.added_tokens();
  if (steps.pre_tokenizers == only_marks &&
      std::none_of(added.begin(), added.end(), may_see_marked_spaces)) {
    steps.pre_tokenizers.clear();
    steps.normalizers.push_back(hide_spaces());
  }
  return steps;
}

std::vector<spec::Normalizer> normalizers_of(const Recipe& recipe) {
  return steps_of(recipe).normalizers;
}

bool matches_after_normalizing(const Recipe& recipe, const std::string& content) {
  const spec::AddedToken* token = recipe.find_added(content);
  return token != nullptr && token->normalized && !token->single_word &&
         !recipe.splits_special_tokens;
}

/// Without two things that Transformers adds, where no text can reach them.
std::vector<spec::PreTokenizer> pre_tokenizers_of(const Recipe& recipe) {
  TokenizerSpec steps = steps_of(recipe);
  auto* split =
      steps.pre_tokenizers.empty() ? nullptr : std::get_if<spec::Split>(&steps.pre_tokenizers[0]);
  auto* pattern = split != nullptr ? std::get_if<spec::Pattern>(&split->matcher) : nullptr;
  if (pattern == nullptr) return std::move(steps.pre_tokenizers);

  const bool hides_spaces = steps.normalizers == std::vector{hide_spaces()};
  if (*pattern == spec::Pattern{.text = " "} && !split->invert && hides_spaces) {
    steps.pre_tokenizers.erase(steps.pre_tokenizers.begin());
  } else if (pattern->text.starts_with(patterns::kClipTokens) &&
             matches_after_normalizing(recipe, "<|startoftext|>") &&
             matches_after_normalizing(recipe, "<|endoftext|>")) {
    pattern->text.erase(0, patterns::kClipTokens.size());
  }
  return std::move(steps.pre_tokenizers);
}

bool has_every_byte(const Vocabulary& vocabulary, bool in_alphabet) {
  for (unsigned byte = 0; byte < 256; ++byte) {
    const std::string token =
        in_alphabet ? std::string(alphabet_char(uint8_t(byte))) : byte_token(uint8_t(byte));
    if (vocabulary.find(token) == kNoToken) return false;
  }
  return true;
}

/// What a BPE does with a character that it lacks matters only if there can be one.
Json describe_bpe(const spec::Bpe& bpe, const Recipe& recipe) {
  const std::vector<spec::PreTokenizer> steps = pre_tokenizers_of(recipe);
  const bool is_byte_level =
      !steps.empty() && std::holds_alternative<spec::ByteAlphabet>(steps.back());
  const bool has_affixes = !bpe.continuing_prefix.empty() || !bpe.end_suffix.empty();
  Json::Array options{"BPE", bpe.continuing_prefix, bpe.end_suffix, bpe.ignore_merges};
  if (is_byte_level && !has_affixes && has_every_byte(recipe.tables->vocabulary, true))
    return options;
  options.emplace_back(bpe.byte_fallback);
  if (bpe.byte_fallback && has_every_byte(recipe.tables->vocabulary, false)) return options;
  options.emplace_back(bpe.unknown);
  options.emplace_back(bpe.fuse_unknown && !bpe.unknown.empty());
  return options;
}

Json describe_model(const Recipe& recipe) {
  if (const auto* bpe = std::get_if<spec::Bpe>(&recipe.model)) return describe_bpe(*bpe, recipe);
  if (const auto* unigram = std::get_if<spec::Unigram>(&recipe.model))
    return Json::Array{"Unigram", unigram->unknown, unigram->byte_fallback};
  if (const auto* pieces = std::get_if<spec::WordPiece>(&recipe.model))
    return Json::Array{"WordPiece", pieces->unknown, pieces->continuing_prefix,
                       pieces->longest_word};
  return "WordLevel";
}

bool same_tables(const Tables& a, const Tables& b) {
  if (&a == &b) return true;
  if (a.merges != b.merges || a.scores != b.scores ||
      a.vocabulary.id_end() != b.vocabulary.id_end())
    return false;
  for (TokenId id = 0; id < a.vocabulary.id_end(); ++id) {
    if (a.vocabulary.token(id) != b.vocabulary.token(id)) return false;
  }
  return true;
}

/// Null if `b` has all of them.
const spec::AddedToken* find_token_apart(const Recipe& a, const Recipe& b) {
  for (const spec::AddedToken& token : a.added_tokens()) {
    if (!has_same_token(a, token, b)) return &token;
  }
  return nullptr;
}

std::string describe_framing(const Recipe& recipe) {
  std::vector<std::string> words;
  for (const TokenId id : recipe.framing.prefix) words.push_back(recipe.token(id));
  words.emplace_back("TEXT");
  for (const TokenId id : recipe.framing.suffix) words.push_back(recipe.token(id));
  return quote(join(words, " "));
}

}  // namespace

bool same_normalizer(const Recipe& a, const Recipe& b) {
  return normalizers_of(a) == normalizers_of(b);
}

bool same_pre_tokenizer(const Recipe& a, const Recipe& b) {
  return pre_tokenizers_of(a) == pre_tokenizers_of(b);
}

bool same_model(const Recipe& a, const Recipe& b) {
  return describe_model(a) == describe_model(b) && same_tables(*a.tables, *b.tables);
}

bool same_framing(const Recipe& a, const Recipe& b) {
  return a.framing.prefix == b.framing.prefix && a.framing.suffix == b.framing.suffix;
}

bool has_same_token(const Recipe& a, const spec::AddedToken& token, const Recipe& b) {
  const spec::AddedToken* other = b.find_added(token.content);
  if (other == nullptr || other->id != token.id) return false;
  if (other->lstrip != token.lstrip || other->rstrip != token.rstrip ||
      other->single_word != token.single_word)
    return false;
  if ((token.special && a.splits_special_tokens) != (other->special && b.splits_special_tokens))
    return false;
  // Without a normalizer the flag only settles which of two tokens that overlap is matched, and a
  // token in brackets overlaps no other.
  const bool is_bracketed =
      token.content.size() > 2 && (token.content[0] == '<' || token.content[0] == '[');
  return other->normalized == token.normalized ||
         (is_bracketed && a.normalizer.is_null() && b.normalizer.is_null());
}

std::string describe_differences(const Recipe& in_4, const Recipe& in_5) {
  std::vector<std::string> found;
  if (!same_framing(in_4, in_5)) {
    found.push_back(fmt::format("the template is {} in 4 and {} in 5", describe_framing(in_4),
                                describe_framing(in_5)));
  }
  if (!same_normalizer(in_4, in_5)) found.emplace_back("the normalizer differs");
  if (!same_pre_tokenizer(in_4, in_5)) found.emplace_back("the pre-tokenizer differs");
  if (!same_model(in_4, in_5)) found.emplace_back("the model's merges or options differ");
  const spec::AddedToken* token = find_token_apart(in_4, in_5);
  if (token == nullptr) token = find_token_apart(in_5, in_4);
  if (token != nullptr) {
    const bool in_4_too = in_4.find_added(token->content) != nullptr;
    const bool in_both = in_4_too && in_5.find_added(token->content) != nullptr;
    found.push_back(in_both ? fmt::format("the added token {} differs", quote(token->content))
                            : fmt::format("only {} adds the token {}", in_4_too ? 4 : 5,
                                          quote(token->content)));
  }
  return join(found, ", ");
}

uint64_t hash_recipe(const Recipe& recipe) {
  const Json steps = Json::Array{recipe.normalizer, recipe.pre_tokenizer, describe_model(recipe),
                                 recipe.splits_special_tokens};
  uint64_t hash = hash_bytes(steps.dump());
  hash = hash_bytes(bytes_of(recipe.framing.prefix), hash + 1);
  hash = hash_bytes(bytes_of(recipe.framing.suffix), hash + 1);
  for (const spec::AddedToken& token : recipe.added_tokens()) {
    const bool flags[] = {token.special, token.normalized, token.lstrip, token.rstrip,
                          token.single_word};
    hash = hash_bytes(token.content, hash + token.id);
    hash = hash_bytes(bytes_of_value(flags), hash);
  }
  return hash;
}

}  // namespace tokmill::transformers
