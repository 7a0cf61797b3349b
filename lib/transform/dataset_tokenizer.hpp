#pragma once

#include "formats/tokenizer/dictionary.hpp"
#include "lib/dataset/reader.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {

/// What a dataset's ids stand for.
struct Decoding {
  TokenizerChoice tokenizer;             ///< Without a name, the manifest's.
  std::optional<Dictionary> dictionary;  ///< Of a dataset that fairseq's tools made.
  std::string dictionary_path;
};

/// The chosen one, or without a name the one that the dataset's manifest describes. If there is
/// none, the UsageError also offers the `other_ways`.
TokenizerSource find_tokenizer(const TokenizerChoice& choice, const std::string& prefix,
                               const RunOptions& run, std::string_view other_ways = "");

/// Whether the ids are likely those of a fairseq dictionary, and not this tokenizer's.
bool may_need_dictionary(const DatasetReader& dataset, const TokenizerSource& tokenizer);

/// For each symbol of a dictionary, which is a piece or an id of the tokenizer, that id. Any other
/// gets the unknown token's, or kNoToken.
std::vector<TokenId> tokens_for(const Dictionary& dictionary, const Tokenizer& tokenizer);

}  // namespace tokmill
