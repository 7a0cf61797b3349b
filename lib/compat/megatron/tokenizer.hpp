#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/encode/tokenize.hpp"

namespace tokmill {

/// Megatron-LM's tokenizer flags.
struct MegatronTokenizerOptions {
  enum class Type {
    kHuggingFace,
    kGpt2,
    kBertLowerCase,
    kBertCase,
    kSentencePiece,
    kTikToken,
    kNull
  };

  /// A type's first name is its own, and others are older ones.
  static constexpr Named<Type> kTypes[] = {{Type::kHuggingFace, "HuggingFaceTokenizer"},
                                           {Type::kGpt2, "GPT2BPETokenizer"},
                                           {Type::kBertLowerCase, "BertWordPieceLowerCase"},
                                           {Type::kBertCase, "BertWordPieceCase"},
                                           {Type::kSentencePiece, "SentencePieceTokenizer"},
                                           {Type::kSentencePiece, "GPTSentencePieceTokenizer"},
                                           {Type::kSentencePiece, "Llama2Tokenizer"},
                                           {Type::kTikToken, "TikTokenizer"},
                                           {Type::kNull, "NullTokenizer"}};

  Type type = Type::kHuggingFace;
  std::string model;
  std::optional<Rules> rules;  ///< By default those of Transformers 5.
  std::string vocab_file;
  std::string merge_file;
  uint64_t vocabulary_size = 0;  ///< 0 if not given.
  bool include_special_tokens = true;
  std::vector<std::string> special_tokens;
  bool tiktoken_v2 = true;
  uint64_t tiktoken_special_tokens = 1000;
  std::optional<uint64_t> null_end_id;
};

/// What Megatron-Core's class for a --tokenizer-type does: its ids, end token and id type.
class MegatronTokenizer {
 public:
  MegatronTokenizer(const MegatronTokenizerOptions& options, const RunOptions& run);

  /// A job that still needs its writers.
  TokenizeJob job(bool append_eod);
  /// As describe_ends() gives them.
  Json describe(const Framing& framing) const;
  /// Of all that bears on the ids, once the `framing` is known.
  std::string fingerprint(const Framing& framing) const;
  /// Of the files that it has read.
  std::vector<std::string> all_paths() const { return source_ ? source_->all_paths() : paths_; }

 private:
  const Tokenizer* tokenizer() const { return source_ ? &source_->tokenizer() : own_.get(); }
  Buffer<char> read(const std::string& path);
  void load(const std::string& path,
            const std::function<TokenizerSpec(const Buffer<char>&)>& parse);

  const MegatronTokenizerOptions& options_;
  std::optional<TokenizerSource> source_;
  std::unique_ptr<Tokenizer> own_;  // Neither is set for the NullTokenizer.
  std::string end_token_;
  // Of the files that were read here:
  std::vector<std::string> paths_;
  uint64_t hash_ = 0;
};

}  // namespace tokmill
