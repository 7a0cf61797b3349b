#pragma once

#include "lib/tokenizer/offsets.hpp"
#include "lib/tokenizer/stages.hpp"

namespace tokmill {

/// Takes text through every stage in turn, with no cache. It is the version that Encoder and
/// OffsetFinder must equal. For one thread.
class PlainEncoder {
 public:
  PlainEncoder(const Tokenizer& tokenizer, SpecialTokens special)
      : tokenizer_(tokenizer), stages_(tokenizer, special) {}

  /// Appends the ids of `text`, without the template's, and their offsets if asked.
  /// With a RunningUnigram, the text must be a whole document.
  void encode(std::string_view text, Start start, Buffer<TokenId>& ids,
              Buffer<Offsets>* offsets = nullptr);

  /// The same for a part of what Stages::split_raw() gives. Returns false if it makes the offsets
  /// of the text after it lag.
  bool encode_word(std::string_view word, Start start, Buffer<TokenId>& ids,
                   Buffer<Offsets>& offsets);

  /// The normalized text that each of a document's Tokenizer::spelled_unknown() tokens stands for.
  std::vector<std::string> spell_unknowns(std::string_view text);

  uint64_t special_matches() const { return stages_.special_matches(); }

 private:
  /// `lead` takes the text through the stages, as Stages::run() does.
  template <typename Lead>
  void encode_by(Lead lead, Start start, Buffer<TokenId>& ids, Buffer<Offsets>* offsets);
  void encode_piece(std::string_view piece, float& running_score, Tokens out);

  const Tokenizer& tokenizer_;
  Stages stages_;
  ModelScratch scratch_;
  Buffer<Span> spans_;
};

}  // namespace tokmill
