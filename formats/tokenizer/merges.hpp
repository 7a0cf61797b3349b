#pragma once

#include <span>
#include <string_view>

#include "formats/tokenizer/spec.hpp"

namespace tokmill {

/// Turns merges as files list them, by their tokens, into ids. All three tokens of a merge must be
/// in the vocabulary. The views that it is given must live until finish().
class MergeList {
 public:
  MergeList(const Vocabulary& vocabulary, size_t prefix_size, size_t expected_merges);

  /// At the next rank.
  void add(std::string_view left, std::string_view right);
  /// A line of a merges file, "left right". Version lines are passed over.
  void add_line(std::string_view line);

  std::vector<spec::Merge> finish();

 private:
  void resolve_pending();

  const Vocabulary& vocabulary_;
  size_t prefix_size_;                     // What a right token loses when it is joined on.
  std::vector<std::string_view> pending_;  // Left, right, and a place for the two joined.
  std::string joined_;
  std::vector<spec::Merge> merges_;
};

/// Throws an Error if a token is longer than kLongestToken.
void check_token_sizes(const Vocabulary& vocabulary);

/// tiktoken and SentencePiece list no merges: any two tokens that spell a third merge at that
/// token's rank. `ranks` goes by id, and has kRankLimit for tokens that take no part.
std::vector<spec::Merge> derive_merges(const Vocabulary& vocabulary,
                                       std::span<const uint32_t> ranks);

}  // namespace tokmill
