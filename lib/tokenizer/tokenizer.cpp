#include "lib/tokenizer/tokenizer.hpp"

#include "lib/models/running_unigram.hpp"
#include "lib/models/unigram.hpp"

namespace tokmill {
namespace {

/// Spelling text in the byte alphabet only to look it up is wasted work if the model takes bytes.
bool skips_alphabet(const TokenizerSpec& spec, const Vocabulary& vocabulary) {
  return !spec.pre_tokenizers.empty() &&
         std::holds_alternative<spec::ByteAlphabet>(spec.pre_tokenizers.back()) &&
         takes_raw_bytes(spec.model, vocabulary);
}

/// The reference's offsets lag for the rest of a text whose first character this step removes.
bool offsets_can_lag(const spec::Normalizer& step) {
  return std::holds_alternative<spec::Precompiled>(step);
}

}  // namespace

Tokenizer::Tokenizer(TokenizerSpec spec, const Kernel& kernel)
    : vocabulary_(std::move(spec.vocabulary)),
      spelled_unknown_(spec.spelled_unknown),
      eos_token_(std::move(spec.eos_token)),
      eos_id_(spec.eos_id),
      template_(std::move(spec.sequence_template)),
      raw_bytes_(skips_alphabet(spec, vocabulary_)),
      offsets_can_lag_(
          std::any_of(spec.normalizers.begin(), spec.normalizers.end(), offsets_can_lag)),
      normalizer_(spec.normalizers),
      pre_tokenizer_({spec.pre_tokenizers.data(), spec.pre_tokenizers.size() - raw_bytes_}, kernel),
      model_(make_model(spec.model, vocabulary_, raw_bytes_)),
      running_unigram_(dynamic_cast<const RunningUnigram*>(model_.get())),
      unigram_(dynamic_cast<const Unigram*>(model_.get())),
      decoder_(std::move(spec.decoders)) {
  add_tokens(std::move(spec.added_tokens));
  vocabulary_size_ = std::max(vocabulary_.id_end(), added_.id_end());
  for (const auto* ids : {&template_.prefix, &template_.suffix}) {
    for (const TokenId id : *ids) vocabulary_size_ = std::max(vocabulary_size_, id + 1);
  }
  const bool has_pieces = pre_tokenizer_.last_scan() != nullptr;
  const bool has_words =
      cut_at({'e', ' '}) == Cut::kSafe && !std::holds_alternative<spec::Bytes>(spec.model);
  if (!has_pieces && has_words) word_scan_ = kernel.scanner(KnownPattern::kGpt2);
}

void Tokenizer::add_tokens(std::vector<spec::AddedToken> tokens) {
  std::vector<spec::AddedToken> raw;
  std::vector<spec::AddedToken> normalized;
  Normalizer::Scratch scratch;
  added_.reserve(tokens.size());
  for (spec::AddedToken& token : tokens) {
    added_.add(token.content, token.id);
    if (token.special) special_tokens_.push_back(token.content);
    if (token.normalized && token.normalize_content && !normalizer_.empty()) {
      const Buffer<char> padded(token.content);
      const std::string_view content =
          normalizer_.apply({view(padded)}, Start::kSegment, scratch).bytes;
      if (content != token.content) added_normalized_.add(content, token.id);
      token.content = content;
    }
    if (!token.content.empty()) (token.normalized ? normalized : raw).push_back(std::move(token));
  }
  if (!raw.empty()) added_before_.emplace_back(std::move(raw));
  if (!normalized.empty()) {
    (normalizer_.empty() ? added_before_ : added_after_).emplace_back(std::move(normalized));
  }
}

TokenId Tokenizer::find(std::string_view token) const {
  if (eos_id_ != kNoToken && token == eos_token_) return eos_id_;
  const TokenId id = added_.find(token);
  return id != kNoToken ? id : vocabulary_.find(token);
}

std::string_view Tokenizer::token(TokenId id) const {
  for (const Vocabulary* source : {&added_normalized_, &added_}) {
    if (!source->token(id).empty()) return source->token(id);
  }
  return vocabulary_.token(id);
}

void Tokenizer::decode(std::span<const TokenId> ids, std::string& out) const {
  std::vector<std::string_view> tokens;
  tokens.reserve(ids.size());
  for (const TokenId id : ids) {
    if (const std::string_view text = token(id); !text.empty()) tokens.push_back(text);
  }
  decoder_.decode(tokens, out);
}

std::vector<SplitSeam> Tokenizer::carry(Seam seam) const {
  std::vector<SplitSeam> seams;
  for (const Seam normalized : normalizer_.carry(seam)) {
    for (const AddedTokens& added : added_after_) {
      if (!added.can_cut(normalized, pre_tokenizer_.step_count() > 0)) return {};
    }
    const std::optional<SplitSeam> split = pre_tokenizer_.carry(normalized);
    if (!split) return {};
    seams.push_back(*split);
  }
  return seams;
}

Cut Tokenizer::cut_at(Seam seam) const {
  const std::vector<SplitSeam> seams = carry(seam);
  Cut cut = seams.empty() ? Cut::kUnsafe : Cut::kSafe;
  for (const SplitSeam split : seams) {
    if (split.state != SplitSeam::kOpen || model_->can_cut(split.seam)) continue;
    if (unigram_ == nullptr || !unigram_->can_cut_if_clear(split.seam)) return Cut::kUnsafe;
    cut = Cut::kIfClear;
  }
  return cut;
}

}  // namespace tokmill
