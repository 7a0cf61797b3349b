#pragma once

#include "lib/tokenizer/stages.hpp"

namespace tokmill {

/// A token's characters in its text.
struct Offsets {
  Span span;
  Span if_first;  ///< The same, should the token start a sequence, where less is trimmed.
};

/// Takes text through every stage in turn, with no cache. It is the version that Encoder must
/// equal, and the one that can give offsets. For one thread.
class PlainEncoder {
 public:
  PlainEncoder(const Tokenizer& tokenizer, SpecialTokens special)
      : tokenizer_(tokenizer), stages_(tokenizer, special) {}

  /// Appends the ids of `text`, without the template's, and their offsets if asked.
  /// With a RunningUnigram, the text must be a whole document.
  void encode(std::string_view text, Start start, Buffer<TokenId>& ids,
              Buffer<Offsets>* offsets = nullptr);

  /// The normalized text that each of a document's Tokenizer::spelled_unknown() tokens stands for.
  std::vector<std::string> spell_unknowns(std::string_view text);

  uint64_t special_matches() const { return stages_.special_matches(); }

 private:
  void encode_piece(std::string_view piece, float& running_score, Tokens out);
  Offsets trim(Span span, std::string_view token, Start start) const;

  const Tokenizer& tokenizer_;
  Stages stages_;
  ModelScratch scratch_;
  Buffer<Span> spans_;
};

}  // namespace tokmill
