#pragma once

#include "lib/tokenizer/encoder.hpp"
#include "lib/tokenizer/plain_encoder.hpp"

namespace tokmill {

/// Gives offsets from the cached path. It goes through a text beside what an Encoder has made of
/// it, in one of two ways. For one thread.
///
/// - A byte-level model's tokens cover its pieces, so the ids' lengths are enough.
/// - Where words are cached, the Encoder caches their spans too, as word_spans.
class OffsetFinder {
 public:
  /// What the Encoder must give. Nothing if neither way works, and only a PlainEncoder will do.
  static std::optional<Yield> needs(const Tokenizer& tokenizer);

  OffsetFinder(const Tokenizer& tokenizer, SpecialTokens special);

  /// Appends the ids and offsets of a text, given the Encoder's values for it.
  void find(std::string_view text, Start start, std::span<const TokenId> values,
            Buffer<TokenId>& ids, Buffer<Offsets>& offsets);

 private:
  /// The work on one text.
  struct Walk {
    Start start;
    std::span<const TokenId> values;  // Those that are left.
    Buffer<TokenId>& ids;
    Buffer<Offsets>& offsets;
    const char* at;
    uint32_t characters = 0;  // Before `at`.

    /// Moves to the end of a part of the text, and returns that part's characters.
    Span pass(std::string_view part);
  };

  void take_token(Walk& walk, Span span, std::string_view matched) const;
  void take_segment(Walk& walk, std::string_view segment, Start start);
  void take_unchanged(Walk& walk, std::string_view text) const;
  void take_changed(Walk& walk, Text text, uint32_t characters_before) const;
  Offsets offsets_for(Span span, TokenLength length, Start start) const;

  const Tokenizer& tokenizer_;
  const spec::Template& rules_;
  std::span<const TokenLength> lengths_;  // Empty if words are cached.
  Stages stages_;
  PlainEncoder plain_;  // For a text whose offsets lag.
};

}  // namespace tokmill
