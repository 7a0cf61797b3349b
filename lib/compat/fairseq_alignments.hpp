#pragma once

#include "formats/dataset/dictionary.hpp"
#include "lib/compat/fairseq.hpp"

/// Word alignments: lines of pairs such as 0-1, each a source and a target position.
namespace tokmill {

/// Appends both positions of each pair. Throws an Error for anything else on the line.
void parse_alignments(std::string_view line, Buffer<TokenId>& positions);

struct AlignedText {
  Input input;
  const Dictionary& dictionary;
};

/// For --alignfile: a line for each source word, with the target word most often aligned to it.
std::string best_translations(const Input& alignments, const AlignedText& source,
                              const AlignedText& target, const Symbols& symbols,
                              const InputOptions& options);

}  // namespace tokmill
