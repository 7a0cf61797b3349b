#pragma once

#include <span>

#include "formats/tokenizer/dictionary.hpp"
#include "lib/compat/fairseq/files.hpp"

/// The dictionary of each side of a corpus: where it comes from, and what saving it may replace.
namespace tokmill {

/// Where it is saved.
std::string dictionary_path(const FairseqOptions& options, const FairseqOptions::Side& side);

/// The file that it is loaded from, or an empty string if it is to be built.
const std::string& given_dictionary(const FairseqOptions& options,
                                    const FairseqOptions::Side& side);

/// Throws an Error for what can be refused before any work. As in fairseq, a dictionary that was
/// not given is not replaced.
void check_dictionary_paths(const FairseqOptions& options,
                            std::span<const FairseqOptions::Side* const> sides);

/// The same once it is built. A run that was killed between its two dictionaries has left the
/// first, just as it is made again, and that is not in the way.
void check_replaceable(const FairseqOptions& options, const FairseqOptions::Side& side,
                       const Dictionary& dictionary);

void save_dictionary(const FairseqOptions& options, const FairseqOptions::Side& side,
                     const Dictionary& dictionary, FairseqOutputs& outputs, const RunOptions& run);

}  // namespace tokmill
