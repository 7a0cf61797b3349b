#pragma once

#include "formats/tokenizer/dictionary.hpp"
#include "lib/compat/fairseq/preprocess.hpp"
#include "lib/os/file_system.hpp"

/// Word alignments: lines of pairs such as 0-1, each a source and a target position.
namespace tokmill {

/// Appends both positions of each pair. Throws an Error for anything else on the line.
void parse_alignments(std::string_view line, Buffer<TokenId>& positions);

struct AlignedText {
  Input input;
  const Dictionary& dictionary;
};

/// For --alignfile: a line with the two words of each link, unless one is unknown. fairseq means
/// to keep only each word's commonest link, but it counts by tensor identity, so all links stay.
void write_aligned_words(const Input& alignments, const AlignedText& source,
                         const AlignedText& target, const Symbols& symbols,
                         const InputOptions& options, OutputFile& file);

}  // namespace tokmill
