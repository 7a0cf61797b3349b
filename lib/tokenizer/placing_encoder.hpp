#pragma once

#include "lib/tokenizer/offset_finder.hpp"

namespace tokmill {

/// Tokens, with the bytes of a text that each stands for.
struct PlacedTokens {
  Buffer<TokenId> ids;
  Buffer<Span> spans;

  void clear() {
    ids.recycle();
    spans.recycle();
  }
};

/// Encodes one text at a time, and places its tokens as the reference's offsets do, but in bytes.
/// So a token may have only a part of a character. For one thread.
class PlacingEncoder {
 public:
  PlacingEncoder(const Tokenizer& tokenizer, SpecialTokens special);

  /// Appends the tokens of a part of the text, which starts that or follows an added token.
  void encode(std::string_view text, Span part, PlacedTokens& out);

 private:
  bool place_by_lengths(std::string_view text, Span part, PlacedTokens& out);
  void place_by_offsets(std::string_view text, Span part, PlacedTokens& out);

  const Tokenizer& tokenizer_;
  // The first two, or else the third.
  std::optional<Encoder> fast_;
  std::optional<OffsetFinder> finder_;
  std::optional<PlainEncoder> plain_;
  std::span<const uint16_t> sizes_;  // As adjoining_sizes().
  Drafts drafts_;
  DraftResolver resolver_{nullptr};
  Normalizer::Scratch normalized_;
  Buffer<TokenId> values_;
  std::vector<size_t> ends_;
  Buffer<TokenId> found_;
  Buffer<Offsets> offsets_;
  Buffer<uint32_t> starts_;  // Of the characters, and then the end.
};

}  // namespace tokmill
