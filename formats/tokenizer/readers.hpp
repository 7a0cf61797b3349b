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
/// `components`, unless null, gets the members that hold its steps.
std::optional<TokenizerSpec> read_tokenizer_json(const Buffer<char>& file,
                                                 Json* components = nullptr);

/// Only the vocabulary and the model of a vocab.json and its merges.txt.
TokenizerSpec read_bare_bpe(const Buffer<char>& vocab, std::string_view merges);

/// encoder.json or vocab.json, with vocab.bpe or merges.txt: a byte-level BPE like GPT-2's.
TokenizerSpec read_vocab_and_merges(const Buffer<char>& vocab, std::string_view merges,
                                    std::string_view pattern);

/// A token on each line, numbered from 0.
Vocabulary read_word_list(std::string_view file);

/// BERT's vocab.txt. `config` is its tokenizer_config.json, or null.
TokenizerSpec read_wordpiece_vocab(std::string_view file, const Json& config);

/// A fairseq dictionary: its words, split and numbered as fairseq does.
TokenizerSpec read_dictionary(std::string_view file);

/// Lines of a base64 token and its rank. Without `pattern`, the file must be one that is known.
TokenizerSpec read_tiktoken(std::string_view file, std::string_view pattern, bool for_kimi = false);
bool looks_like_tiktoken(std::string_view file);
/// Whether a tokenizer_config.json names the class that reads Kimi's tiktoken.model.
bool is_kimi(const Json& config);

/// Mistral's tekken.json.
TokenizerSpec read_tekken(std::string_view file);
bool looks_like_tekken(std::string_view file);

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

/// Gives a token this id, in place of any added token with that id or that content. Throws an Error
/// if the model has another token there, or this one elsewhere.
void declare_token(TokenizerSpec& spec, spec::AddedToken token);

/// Throws an Error that names the kind of a tokenizer's file that cannot be read, by its start.
void refuse_foreign_tokenizer(std::string_view head);

/// A token that tokenizer_config.json names under `key`, or an empty string.
std::string configured_token(const Json& config, std::string_view key);

}  // namespace tokmill
