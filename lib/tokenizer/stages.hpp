#pragma once

#include <cstdint>

#include "formats/base/names.hpp"
#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

/// Throws the Error of SpecialTokens::kError.
[[noreturn]] void refuse_special_token(std::string_view token);

/// Leads text through the stages that come before the model. For one thread.
class Stages {
 public:
  Stages(const Tokenizer& tokenizer, SpecialTokens special)
      : tokenizer_(tokenizer),
        special_(special == SpecialTokens::kMatch && tokenizer.splits_special_tokens()
                     ? SpecialTokens::kText
                     : special) {}

  /// Splits off the added tokens that match raw text. The callbacks are AddedTokens::split's.
  template <typename OnText, typename OnToken>
  void split_raw(Text text, Start start, OnText&& on_text, OnToken&& on_token) {
    split(tokenizer_.added_before(), text, start, on_text, on_token);
  }

  /// Takes a stretch from split_raw() through normalization, the other added tokens and the first
  /// `steps` of the pre-tokenizer. The pieces given to `on_pieces` live until it returns.
  template <typename OnPieces, typename OnToken>
  void prepare(Text text, Start start, size_t steps, OnPieces&& on_pieces, OnToken&& on_token) {
    const PreTokenizer& pre_tokenizer = tokenizer_.pre_tokenizer();
    if (text.origins == nullptr && start == Start::kDocument && pre_tokenizer.reads_origins()) {
      text = with_origins(text.bytes);
    }
    const auto pre_tokenize = [&](Text segment, Start segment_start) {
      pre_tokenizer.apply(segment, segment_start, steps, pieces_, split_scratch_);
      on_pieces(std::as_const(pieces_));
    };
    const Text normalized = tokenizer_.normalizer().apply(text, start, normalizer_scratch_);
    split(tokenizer_.added_after(), normalized, start, pre_tokenize, on_token);
  }

  /// Both, with every step.
  template <typename OnPieces, typename OnToken>
  void run(Text text, Start start, OnPieces&& on_pieces, OnToken&& on_token) {
    const size_t steps = tokenizer_.pre_tokenizer().step_count();
    split_raw(
        text, start,
        [&](Text segment, Start at) { prepare(segment, at, steps, on_pieces, on_token); },
        on_token);
  }

  /// `text` with each byte's origin set to its own character, until the next call.
  Text with_origins(std::string_view text);

  /// Whether the origins of any text have lagged since the last call.
  bool take_lag();

  /// How many special tokens have been matched so far.
  uint64_t special_matches() const { return special_matches_; }

 private:
  template <typename OnText, typename OnToken>
  void split(std::span<const AddedTokens> rounds, Text text, Start start, OnText& on_text,
             OnToken& on_token) {
    const bool match_special = special_ != SpecialTokens::kText;
    const auto count = [&](const spec::AddedToken& token, Text matched) {
      if (token.special) count_special(token);
      on_token(token, matched);
    };
    const auto second_round = [&](Text gap, Start gap_start) {
      rounds[1].split(gap, gap_start, match_special, on_text, count);
    };
    if (rounds.size() == 2) {
      rounds[0].split(text, start, match_special, second_round, count);
    } else if (rounds.size() == 1) {
      rounds[0].split(text, start, match_special, on_text, count);
    } else if (!text.bytes.empty()) {
      on_text(text, start);
    }
  }

  void count_special(const spec::AddedToken& token);

  const Tokenizer& tokenizer_;
  SpecialTokens special_;
  uint64_t special_matches_ = 0;
  Buffer<Span> origins_;
  Normalizer::Scratch normalizer_scratch_;
  SplitScratch split_scratch_;
  Pieces pieces_;
};

}  // namespace tokmill
