#pragma once

#include "lib/tokenizer/piece_queue.hpp"
#include "lib/tokenizer/plain_encoder.hpp"

/// A word's ids with their spans, in values that the caches can hold in place of ids. Spans count
/// characters from the word's start. The *advance* is the word's length for its last token, and 0
/// for the others. Each token is one of:
///
///     id     begin, end and advance, a byte each
///     kWide  id  begin  end  advance
///
/// A word may also be `kNoIds advance`, or `kLags`.
namespace tokmill::word_spans {

constexpr TokenId kWide = kIdLimit;
constexpr TokenId kNoIds = kIdLimit + 1;
constexpr TokenId kLags = kIdLimit + 2;  ///< The offsets of later words depend on this one.

/// Encodes the words that the caches lack. For one thread.
class Writer {
 public:
  Writer(const Tokenizer& tokenizer, SpecialTokens special) : plain_(tokenizer, special) {}

  void encode(Misses& words);
  uint64_t special_matches() const { return plain_.special_matches(); }

 private:
  void write(std::string_view word, Start start, Buffer<TokenId>& values);

  PlainEncoder plain_;
  Buffer<TokenId> ids_;
  Buffer<Offsets> offsets_;
};

/// Takes from the front of `values` the words that make up these characters of a text, and appends
/// their ids and offsets. False if one lags.
bool read(std::span<const TokenId>& values, Span characters, Buffer<TokenId>& ids,
          Buffer<Offsets>& offsets);

}  // namespace tokmill::word_spans
