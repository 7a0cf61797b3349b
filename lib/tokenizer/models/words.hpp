#pragma once

#include "lib/tokenizer/models/model.hpp"

namespace tokmill {

/// The longest token that fits, again and again. A word that cannot be finished is unknown.
std::unique_ptr<Model> make_wordpiece(const spec::WordPiece& wordpiece,
                                      const Vocabulary& vocabulary, TableStore& store);

/// One id a word.
std::unique_ptr<Model> make_word_level(const spec::WordLevel& words, const Vocabulary& vocabulary);

}  // namespace tokmill
