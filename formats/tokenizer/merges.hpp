#pragma once

#include <span>
#include <string_view>

#include "formats/tokenizer/spec.hpp"

namespace tokmill {

/// Adds the merge of two tokens at the next rank. All three tokens must be in the vocabulary.
void add_merge(spec::Bpe& bpe, const Vocabulary& vocabulary, std::string_view left,
               std::string_view right);

/// The same for a line of a merges file, "left right". Version lines are passed over.
void add_merge_line(spec::Bpe& bpe, const Vocabulary& vocabulary, std::string_view line);

/// tiktoken and SentencePiece list no merges: any two tokens that spell a third merge at that
/// token's rank. `ranks` goes by id, and has kRankLimit for tokens that take no part.
std::vector<spec::Merge> derive_merges(const Vocabulary& vocabulary,
                                       std::span<const uint32_t> ranks);

}  // namespace tokmill
