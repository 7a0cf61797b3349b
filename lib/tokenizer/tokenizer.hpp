#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "formats/base/names.hpp"
#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/added_tokens.hpp"
#include "lib/tokenizer/decoder.hpp"
#include "lib/tokenizer/models/model.hpp"
#include "lib/tokenizer/normalize/normalizer.hpp"
#include "lib/tokenizer/piece_cache.hpp"
#include "lib/tokenizer/pretokenize/pre_tokenizer.hpp"
#include "lib/tokenizer/token_lengths.hpp"

namespace tokmill {

class RunningUnigram;
class Unigram;

/// What to do with a special token that the text spells.
enum class SpecialTokens { kMatch, kText, kError };
constexpr Named<SpecialTokens> kSpecialTokenTreatments[] = {{SpecialTokens::kMatch, "match"},
                                                            {SpecialTokens::kText, "text"},
                                                            {SpecialTokens::kError, "error"}};

/// What cutting a text at a seam does to its ids. The second part is encoded as Start::kContinued.
enum class Cut : uint8_t {
  kUnsafe = 1,
  kIfClear,  ///< Nothing, if Unigram::encode_if_clear() takes what follows.
  kSafe,     ///< Nothing, in any text that has no added token near the seam.
};

/// What an Encoder gives for a text.
enum class Yield { kIds, kWordSpans };

/// The spec without its large parts, which a Tokenizer reads only to build its tables.
TokenizerSpec outline_of(TokenizerSpec spec);

/// The stages of a tokenizer. All workers share it, each through its own Encoder. Only its caches
/// change.
class Tokenizer {
 public:
  /// Throws an Error that names anything in `spec` which cannot be done exactly.
  Tokenizer(TokenizerSpec spec, const Kernel& kernel, TableStore&& store = {});
  /// If the store replays, the spec's outline_of() is enough.
  Tokenizer(TokenizerSpec spec, const Kernel& kernel, TableStore& store);
  Tokenizer(const Tokenizer&) = delete;
  Tokenizer& operator=(const Tokenizer&) = delete;

  /// One more than the highest id.
  TokenId vocabulary_size() const { return vocabulary_size_; }
  /// The id of an added token or one of the model's, or kNoToken.
  TokenId find(std::string_view token) const;
  /// Empty for an id that has no token.
  std::string_view token(TokenId id) const;
  /// The same, but empty for all that are not added.
  std::string_view added_token(TokenId id) const { return added_.as_spelled.token(id); }
  const std::vector<std::string>& special_tokens() const { return added_.special; }
  /// The end token that the tokenizer's own file names, or an empty string.
  const std::string& eos_token() const { return eos_token_; }
  /// As in TokenizerSpec.
  TokenId spelled_unknown() const { return spelled_unknown_; }
  /// The id that stands for text which the model cannot spell, or kNoToken.
  TokenId unknown_id() const { return unknown_id_; }
  bool splits_special_tokens() const { return splits_special_tokens_; }
  bool is_byte_level() const { return decoder_.is_byte_level(); }
  const spec::Template& sequence_template() const { return template_; }

  /// Appends the text of `ids`, special tokens included. Ids without a token are passed over.
  void decode(std::span<const TokenId> ids, std::string& out) const;
  // Its two stages. The second rewrites the text from `start` on.
  const Decoder& decoder() const { return decoder_; }
  void denormalize(std::string& text, size_t start) const;

  /// Whether a regex needs a backtracking engine, so that time may not be linear.
  bool backtracks() const;

  /// What the stages before the model may make of a seam. Empty if they allow no cut there.
  std::vector<SplitSeam> carry(Seam seam) const;
  Cut cut_at(Seam seam) const;
  /// Whether offsets survive a safe cut too.
  bool can_cut_with_offsets() const { return !offsets_can_lag_ && running_unigram_ == nullptr; }

  // The stages, in order. Added tokens are matched in up to two rounds, which fall before or after
  // normalization.
  std::span<const AddedTokens> added_before() const { return added_.before; }
  const Normalizer& normalizer() const { return normalizer_; }
  std::span<const AddedTokens> added_after() const { return added_.after; }
  const PreTokenizer& pre_tokenizer() const { return pre_tokenizer_; }
  const Model& model() const { return *model_; }
  /// The model, if a word's ids depend on the text before it. Otherwise null.
  const RunningUnigram* running_unigram() const { return running_unigram_; }
  /// The model, if it is Hugging Face's Unigram. Otherwise null.
  const Unigram* unigram() const { return unigram_; }
  /// The scanner that proposes where to cut text into cacheable words. Null if the cache is better
  /// spent on the pre-tokenizer's pieces.
  Scan word_scan() const { return word_scan_; }
  MakeKeys key_maker() const { return key_maker_; }
  /// What its Encoders have learned.
  PieceCaches& caches(SpecialTokens special, Yield yield = Yield::kIds) const {
    return (*caches_)[size_t(special)][size_t(yield)];
  }

  /// The model's own tokens.
  const Vocabulary& model_vocabulary() const { return vocabulary_; }
  /// Whether the model is byte-level, and has taken over the pre-tokenizer's last step.
  bool takes_raw_bytes() const { return raw_bytes_; }
  /// Of such a model. They are measured on first need.
  std::span<const TokenLength> token_lengths() const;
  std::span<const uint16_t> adjoining_sizes() const;

 private:
  struct Added {
    Vocabulary as_spelled;
    Vocabulary as_normalized;  // Only those that normalization changes.
    std::vector<std::string> special;
    std::vector<AddedTokens> before;
    std::vector<AddedTokens> after;
  };

  Added arrange(std::vector<spec::AddedToken> tokens) const;

  Vocabulary vocabulary_;
  Added added_;
  TokenId vocabulary_size_ = 0;
  TokenId spelled_unknown_;
  TokenId unknown_id_;
  bool splits_special_tokens_;
  std::string eos_token_;
  TokenId eos_id_;
  spec::Template template_;
  bool raw_bytes_;
  bool offsets_can_lag_;

  Normalizer normalizer_;
  PreTokenizer pre_tokenizer_;
  std::unique_ptr<Model> model_;
  const RunningUnigram* running_unigram_;
  const Unigram* unigram_;
  Scan word_scan_ = nullptr;
  MakeKeys key_maker_;
  Decoder decoder_;
  Normalizer denormalizer_;
  using AllCaches = std::array<std::array<PieceCaches, 2>, std::size(kSpecialTokenTreatments)>;
  std::unique_ptr<AllCaches> caches_ = std::make_unique<AllCaches>();
  mutable std::once_flag has_token_lengths_;
  mutable std::vector<TokenLength> token_lengths_;
  mutable std::once_flag has_adjoining_sizes_;
  mutable std::vector<uint16_t> adjoining_sizes_;
};

}  // namespace tokmill
