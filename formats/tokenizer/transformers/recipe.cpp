#include "formats/tokenizer/transformers/recipe.hpp"

#include <algorithm>

#include "formats/tokenizer/components.hpp"

namespace tokmill::transformers {

Recipe::Recipe(TokenizerSpec spec, const Json& components)
    : normalizer(components["normalizer"]),
      pre_tokenizer(components["pre_tokenizer"]),
      decoder(components["decoder"]),
      model(std::move(spec.model)),
      tables(std::make_shared<Tables>(Tables{std::move(spec.vocabulary)})),
      framing(std::move(spec.sequence_template)) {
  if (auto* bpe = std::get_if<spec::Bpe>(&model)) tables->merges.swap(bpe->merges);
  if (auto* unigram = std::get_if<spec::Unigram>(&model)) tables->scores.swap(unigram->scores);
  for (spec::AddedToken& token : spec.added_tokens) put(std::move(token));
}

TokenizerSpec Recipe::finish() && {
  TokenizerSpec out{.added_tokens = std::move(added_),
                    .vocabulary = std::move(tables->vocabulary),
                    .model = std::move(model),
                    .sequence_template = std::move(framing),
                    .splits_special_tokens = splits_special_tokens,
                    .eos_token = std::move(eos_token)};
  add_normalizer(out, normalizer);
  add_pre_tokenizer(out, pre_tokenizer);
  add_decoder(out, decoder);
  if (auto* bpe = std::get_if<spec::Bpe>(&out.model)) bpe->merges = std::move(tables->merges);
  if (auto* unigram = std::get_if<spec::Unigram>(&out.model)) {
    unigram->scores = std::move(tables->scores);
    unigram->unknown_score = unknown_score_for(unigram->scores);
    out.spelled_unknown = unigram->unknown;
  }
  return out;
}

const spec::AddedToken* Recipe::find_added(const std::string& content) const {
  const auto place = places_.find(content);
  return place != places_.end() ? &added_[place->second] : nullptr;
}

TokenId Recipe::find(const std::string& content) const {
  const spec::AddedToken* added = find_added(content);
  return added != nullptr ? added->id : tables->vocabulary.find(content);
}

std::string Recipe::token(TokenId id) const {
  const auto added = std::find_if(added_.begin(), added_.end(),
                                  [&](const spec::AddedToken& token) { return token.id == id; });
  return added != added_.end() ? added->content : std::string(tables->vocabulary.token(id));
}

void Recipe::add(spec::AddedToken token) {
  if (token.content.empty()) return;
  const auto model_size = TokenId(std::max(tables->vocabulary.size(), tables->scores.size()));
  token.id = find(token.content);
  if (token.id == kNoToken) token.id = std::max(added_end_, model_size);
  if (const spec::AddedToken* earlier = find_added(token.content))
    token.special |= earlier->special;
  put(std::move(token));
}

void Recipe::put(spec::AddedToken token) {
  added_end_ = std::max(added_end_, token.id + 1);
  const auto [place, is_new] = places_.emplace(token.content, added_.size());
  if (is_new) added_.emplace_back();
  added_[place->second] = std::move(token);
}

void Recipe::forget_added_tokens() {
  added_.clear();
  places_.clear();
  added_end_ = 0;
}

}  // namespace tokmill::transformers
