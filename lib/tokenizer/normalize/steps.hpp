#pragma once

#include "lib/tokenizer/normalize/normalizer.hpp"

namespace tokmill {

std::unique_ptr<NormalizerStep> make_step(const spec::UnicodeForm& form);
std::unique_ptr<NormalizerStep> make_step(spec::CharMap map);
std::unique_ptr<NormalizerStep> make_step(const spec::Strip& strip);
std::unique_ptr<NormalizerStep> make_step(const spec::Prepend& prepend);
std::unique_ptr<NormalizerStep> make_step(const spec::Replace& replace);
std::unique_ptr<NormalizerStep> make_step(const spec::Precompiled& precompiled, TableStore& store);
std::unique_ptr<NormalizerStep> make_step(const spec::SentencePieceRules& rules, TableStore& store);

}  // namespace tokmill
