#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/models/model.hpp"
#include "lib/normalize/normalizer.hpp"
#include "lib/pretokenize/pre_tokenizer.hpp"
#include "lib/tokenizer/added_tokens.hpp"
#include "lib/tokenizer/decoder.hpp"

namespace tokmill {

class RunningUnigram;
class Unigram;

/// What cutting a text at a seam does to its ids. The second part is encoded as Start::kContinued.
enum class Cut : uint8_t {
  kUnsafe = 1,
  kIfClear,  ///< Nothing, if Unigram::encode_if_clear() takes what follows.
  kSafe,     ///< Nothing, in any text that has no added token near the seam.
};

/// The stages of a tokenizer. Immutable, and shared by all workers, each through its own Encoder.
class Tokenizer {
 public:
  /// Throws an Error that names anything in `spec` which cannot be done exactly.
  Tokenizer(TokenizerSpec spec, const Kernel& kernel);
  Tokenizer(const Tokenizer&) = delete;
  Tokenizer& operator=(const Tokenizer&) = delete;

  /// One more than the highest id.
  TokenId vocabulary_size() const { return vocabulary_size_; }
  /// The id of an added token or one of the model's, or kNoToken.
  TokenId find(std::string_view token) const;
  /// Empty for an id that has no token.
  std::string_view token(TokenId id) const;
  const std::vector<std::string>& special_tokens() const { return special_tokens_; }
  /// The end token that the tokenizer's own file names, or an empty string.
  const std::string& eos_token() const { return eos_token_; }
  /// As in TokenizerSpec.
  TokenId spelled_unknown() const { return spelled_unknown_; }
  bool is_byte_level() const { return decoder_.is_byte_level(); }
  const spec::Template& sequence_template() const { return template_; }

  /// Appends the text of `ids`, special tokens included. Ids without a token are passed over.
  void decode(std::span<const TokenId> ids, std::string& out) const;

  /// Whether a regex needs a backtracking engine, so that time may not be linear.
  bool backtracks() const { return normalizer_.backtracks() || pre_tokenizer_.backtracks(); }

  /// What the stages before the model may make of a seam. Empty if they allow no cut there.
  std::vector<SplitSeam> carry(Seam seam) const;
  Cut cut_at(Seam seam) const;
  /// Whether offsets survive a safe cut too.
  bool can_cut_with_offsets() const { return !offsets_can_lag_ && running_unigram_ == nullptr; }

  // The stages, in order. Added tokens are matched in up to two rounds, which fall before or after
  // normalization.
  std::span<const AddedTokens> added_before() const { return added_before_; }
  const Normalizer& normalizer() const { return normalizer_; }
  std::span<const AddedTokens> added_after() const { return added_after_; }
  const PreTokenizer& pre_tokenizer() const { return pre_tokenizer_; }
  const Model& model() const { return *model_; }
  /// The model, if a word's ids depend on the text before it. Otherwise null.
  const RunningUnigram* running_unigram() const { return running_unigram_; }
  /// The model, if it is Hugging Face's Unigram. Otherwise null.
  const Unigram* unigram() const { return unigram_; }
  /// The scanner that proposes where to cut text into cacheable words. Null if the cache is better
  /// spent on the pre-tokenizer's pieces.
  Scan word_scan() const { return word_scan_; }

 private:
  void add_tokens(std::vector<spec::AddedToken> tokens);

  Vocabulary vocabulary_;
  Vocabulary added_;             // As the file spells them.
  Vocabulary added_normalized_;  // Only those that normalization changes.
  TokenId vocabulary_size_ = 0;
  std::vector<std::string> special_tokens_;
  TokenId spelled_unknown_;
  std::string eos_token_;
  TokenId eos_id_;
  spec::Template template_;
  bool raw_bytes_;
  bool offsets_can_lag_;

  std::vector<AddedTokens> added_before_;
  Normalizer normalizer_;
  std::vector<AddedTokens> added_after_;
  PreTokenizer pre_tokenizer_;
  std::unique_ptr<Model> model_;
  const RunningUnigram* running_unigram_;
  const Unigram* unigram_;
  Scan word_scan_ = nullptr;
  Decoder decoder_;
};

}  // namespace tokmill
