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

/// Lines of a base64 token and its rank. Without `pattern`, the file must be one that is known.
TokenizerSpec read_tiktoken(std::string_view file, std::string_view pattern);
bool looks_like_tiktoken(std::string_view file);

/// A SentencePiece ModelProto.
TokenizerSpec read_sentencepiece(std::string_view file);

/// The built-in `bytes`: ids 0 to 255, and 256 as the end token.
TokenizerSpec bytes_tokenizer();

/// A token that tokenizer_config.json names under `key`, or an empty string.
std::string configured_token(const Json& config, std::string_view key);

}  // namespace tokmill
