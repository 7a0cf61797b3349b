#pragma once

#include <optional>
#include <string_view>

#include "formats/base/buffer.hpp"
#include "formats/base/json.hpp"
#include "formats/tokenizer/spec.hpp"

/// One reader per kind of tokenizer file. Each throws an Error that names the fault, or the
/// component that it does not support.
namespace tokmill {

/// Hugging Face's tokenizer.json. Gives nothing for an object that only maps tokens to ids.
std::optional<TokenizerSpec> read_tokenizer_json(const Buffer<char>& file);

/// encoder.json or vocab.json, with vocab.bpe or merges.txt: a byte-level BPE like GPT-2's.
TokenizerSpec read_vocab_and_merges(const Buffer<char>& vocab, std::string_view merges,
                                    std::string_view pattern);

/// BERT's vocab.txt. `config` is its tokenizer_config.json, or null.
TokenizerSpec read_wordpiece_vocab(std::string_view file, const Json& config);

/// A fairseq dictionary: its words, split and numbered as fairseq does.
TokenizerSpec read_dictionary(std::string_view file);

/// Lines of a base64 token and its rank. Without `pattern`, the file must be one that is known.
TokenizerSpec read_tiktoken(std::string_view file, std::string_view pattern);
bool looks_like_tiktoken(std::string_view file);

/// Megatron's form of the same, a JSON list. The special tokens take the first ids, and the list's
/// tokens fill the rest of `vocabulary_size`.
TokenizerSpec read_tiktoken_json(std::string_view file, std::string_view pattern,
                                 std::span<const std::string> special_tokens,
                                 size_t vocabulary_size);

/// A SentencePiece ModelProto.
TokenizerSpec read_sentencepiece(std::string_view file);

/// The built-in `bytes`: ids 0 to 255, and 256 as the end token.
TokenizerSpec bytes_tokenizer();

/// Adds as special tokens those that are not added ones yet. If the model lacks one, it gets the
/// next id.
void add_special_tokens(TokenizerSpec& spec, std::span<const std::string> tokens);

/// A token that tokenizer_config.json names under `key`, or an empty string.
std::string configured_token(const Json& config, std::string_view key);

}  // namespace tokmill
