#pragma once

#include "lib/tokenizer/pretokenize/pre_tokenizer.hpp"

namespace tokmill {

std::unique_ptr<PreTokenizerStep> make_step(const spec::Split& split);
std::unique_ptr<PreTokenizerStep> make_step(const spec::MarkSpaces& marking);
std::unique_ptr<PreTokenizerStep> make_step(const spec::FixedLength& length);
std::unique_ptr<PreTokenizerStep> make_step(const spec::ByteAlphabet& alphabet);
std::unique_ptr<PreTokenizerStep> make_step(Scan known_pattern);
/// The table must outlive the step.
std::unique_ptr<PreTokenizerStep> make_step(const SplitTable& table);

}  // namespace tokmill
