#include "lib/tokenizer/tokenizer.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/tokenizer/merges.hpp"
#include "lib/tokenizer/models/free_cuts.hpp"
#include "lib/tokenizer/models/running_unigram.hpp"
#include "lib/tokenizer/models/unigram.hpp"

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

TokenId find_unknown(const spec::Model& model, const Vocabulary& vocabulary) {
  const auto id_of = [&](const std::string& token) {
    return token.empty() ? kNoToken : vocabulary.find(token);
  };
  return std::visit(Overloaded{[&](const spec::Bpe& bpe) { return id_of(bpe.unknown); },
                               [](const spec::Unigram& unigram) { return unigram.unknown; },
                               [&](const spec::WordPiece& pieces) { return id_of(pieces.unknown); },
                               [&](const spec::WordLevel& words) {
                                 return words.unknown_id != kNoToken ? words.unknown_id
                                                                     : id_of(words.unknown);
                               },
                               [](spec::Bytes) { return kNoToken; }},
                    model);
}

/// Refuses first what would take too long to load or to run.
Vocabulary take_checked_vocabulary(TokenizerSpec& spec) {
  constexpr ptrdiff_t kMostRespellings = 4;  // Each may double the text.
  for (const spec::AddedToken& token : spec.added_tokens) {
    if (token.content.size() <= kLongestAddedToken) continue;
    throw Error("the added token {} has {} bytes, and the limit is {}", quote(token.content),
                token.content.size(), kLongestAddedToken);
  }
  // These two search the text for their tokens.
  if (std::holds_alternative<spec::Unigram>(spec.model) ||
      std::holds_alternative<spec::WordPiece>(spec.model))
    check_token_sizes(spec.vocabulary);
  const auto respells = [](const spec::PreTokenizer& step) {
    return std::holds_alternative<spec::ByteAlphabet>(step);
  };
  if (std::count_if(spec.pre_tokenizers.begin(), spec.pre_tokenizers.end(), respells) >
      kMostRespellings)
    throw Error("the pre-tokenizer has more ByteLevel steps than the limit of {}",
                kMostRespellings);
  spec.vocabulary.freeze();
  return std::move(spec.vocabulary);
}

std::vector<PlannedStep> plan_pre_tokenizer(const TokenizerSpec& spec, const Vocabulary& vocabulary,
                                            bool raw_bytes, const Kernel& kernel) {
  const auto steps = std::span(spec.pre_tokenizers).first(spec.pre_tokenizers.size() - raw_bytes);
  if (kernel.is_plain) return {steps.begin(), steps.end()};
  return plan_steps(steps, [&] {
    if (!raw_bytes) return std::vector<Neighbours>();
    return find_free_cuts(std::get<spec::Bpe>(spec.model), vocabulary);
  });
}

}  // namespace

TokenizerSpec outline_of(TokenizerSpec spec) {
  spec.vocabulary = {};
  spec.added_tokens.clear();
  if (auto* bpe = std::get_if<spec::Bpe>(&spec.model)) bpe->merges.clear();
  if (auto* unigram = std::get_if<spec::Unigram>(&spec.model)) unigram->scores.clear();
  return spec;
}

Tokenizer::Tokenizer(TokenizerSpec spec, const Kernel& kernel, TableStore&& store)
    : Tokenizer(std::move(spec), kernel, store) {}

Tokenizer::Tokenizer(TokenizerSpec spec, const Kernel& kernel, TableStore& store)
    : vocabulary_(store.keep([&] { return take_checked_vocabulary(spec); })),
      spelled_unknown_(spec.spelled_unknown),
      unknown_id_(find_unknown(spec.model, vocabulary_)),
      splits_special_tokens_(spec.splits_special_tokens),
      eos_token_(std::move(spec.eos_token)),
      eos_id_(spec.eos_id),
      template_(std::move(spec.sequence_template)),
      raw_bytes_(skips_alphabet(spec, vocabulary_)),
      offsets_can_lag_(
          std::any_of(spec.normalizers.begin(), spec.normalizers.end(), offsets_can_lag)),
      normalizer_(spec.normalizers, store),
      pre_tokenizer_(
          store.keep([&] { return plan_pre_tokenizer(spec, vocabulary_, raw_bytes_, kernel); }),
          kernel),
      model_(make_model(spec.model, vocabulary_, raw_bytes_, store)),
      running_unigram_(dynamic_cast<const RunningUnigram*>(model_.get())),
      unigram_(dynamic_cast<const Unigram*>(model_.get())),
      key_maker_(kernel.make_keys),
      decoder_(std::move(spec.decoders)),
      denormalizer_(spec.denormalizers, store) {
  added_ = store.keep([&] { return arrange(std::move(spec.added_tokens)); });
  vocabulary_size_ = std::max(vocabulary_.id_end(), added_.as_spelled.id_end());
  for (const auto* ids : {&template_.prefix, &template_.suffix}) {
    for (const TokenId id : *ids) vocabulary_size_ = std::max(vocabulary_size_, id + 1);
  }
  // Other models mostly come with a normalizer that is slower than a table, and words skip it.
  const bool has_pieces =
      pre_tokenizer_.ends_in_kernel() || (pre_tokenizer_.ends_in_scan() && raw_bytes_);
  const bool has_words =
      cut_at({'e', ' '}) == Cut::kSafe && !std::holds_alternative<spec::Bytes>(spec.model);
  if (!has_pieces && has_words) word_scan_ = kernel.scanner(KnownPattern::kGpt2);
}

Tokenizer::Added Tokenizer::arrange(std::vector<spec::AddedToken> tokens) const {
  Added added;
  std::vector<spec::AddedToken> raw;
  std::vector<spec::AddedToken> normalized;
  Normalizer::Scratch scratch;
  added.as_spelled.reserve(tokens.size());
  for (spec::AddedToken& token : tokens) {
    added.as_spelled.add(token.content, token.id);
    if (token.special) added.special.push_back(token.content);
    if (token.normalized && token.normalize_content && !normalizer_.empty()) {
      const Buffer<char> padded(token.content);
      const std::string_view content =
          normalizer_.apply({view(padded)}, Start::kSegment, scratch).bytes;
      if (content != token.content) added.as_normalized.add(content, token.id);
      token.content = content;
    }
    if (!token.content.empty()) (token.normalized ? normalized : raw).push_back(std::move(token));
  }
  if (!raw.empty()) added.before.emplace_back(std::move(raw));
  if (!normalized.empty()) {
    (normalizer_.empty() ? added.before : added.after).emplace_back(std::move(normalized));
  }
  added.as_spelled.freeze();
  added.as_normalized.freeze();
  return added;
}

bool Tokenizer::backtracks() const {
  const std::vector<Engine> engines = pre_tokenizer_.engines();
  return normalizer_.backtracks() || std::ranges::count(engines, Engine::kOniguruma) > 0;
}

std::span<const TokenLength> Tokenizer::token_lengths() const {
  std::call_once(has_token_lengths_, [this] { token_lengths_ = measure_tokens(*this); });
  return token_lengths_;
}

std::span<const uint16_t> Tokenizer::adjoining_sizes() const {
  std::call_once(has_adjoining_sizes_, [this] { adjoining_sizes_ = measure_adjoining(*this); });
  return adjoining_sizes_;
}

TokenId Tokenizer::find(std::string_view token) const {
  if (eos_id_ != kNoToken && token == eos_token_) return eos_id_;
  const TokenId id = added_.as_spelled.find(token);
  return id != kNoToken ? id : vocabulary_.find(token);
}

std::string_view Tokenizer::token(TokenId id) const {
  for (const Vocabulary* source : {&added_.as_normalized, &added_.as_spelled}) {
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
  const size_t start = out.size();
  decoder_.decode(tokens, out);
  denormalize(out, start);
}

void Tokenizer::denormalize(std::string& text, size_t start) const {
  if (denormalizer_.empty()) return;
  const Buffer<char> decoded(std::string_view(text).substr(start));
  Normalizer::Scratch scratch;
  text.replace(start, text.npos,
               denormalizer_.apply({view(decoded)}, Start::kDocument, scratch).bytes);
}

std::vector<SplitSeam> Tokenizer::carry(Seam seam) const {
  std::vector<SplitSeam> seams;
  for (const Seam normalized : normalizer_.carry(seam)) {
    for (const AddedTokens& added : added_.after) {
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
    if (!split.may_be_open() || model_->can_cut(split.seam)) continue;
    if (unigram_ == nullptr || !unigram_->can_cut_if_clear(split.seam)) return Cut::kUnsafe;
    cut = Cut::kIfClear;
  }
  return cut;
}

}  // namespace tokmill
