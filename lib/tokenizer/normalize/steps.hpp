#pragma once

#include "lib/normalize/normalizer.hpp"

namespace tokmill {

std::unique_ptr<NormalizerStep> make_step(const spec::UnicodeForm& form);
std::unique_ptr<NormalizerStep> make_step(spec::CharMap map);
std::unique_ptr<NormalizerStep> make_step(const spec::Strip& strip);
std::unique_ptr<NormalizerStep> make_step(const spec::Prepend& prepend);
std::unique_ptr<NormalizerStep> make_step(const spec::Replace& replace);
std::unique_ptr<NormalizerStep> make_step(const spec::Precompiled& precompiled);
std::unique_ptr<NormalizerStep> make_step(const spec::SentencePieceRules& rules);

}  // namespace tokmill
