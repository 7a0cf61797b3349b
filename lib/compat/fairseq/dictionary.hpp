#pragma once

#include <string>
#include <string_view>

#include "formats/tokenizer/dictionary.hpp"
#include "lib/compat/fairseq/symbols.hpp"
#include "lib/encode/tokenize.hpp"
#include "lib/sort/word_counter.hpp"

namespace tokmill {

/// What a fairseq task does to dictionaries.
struct FairseqTask {
  size_t symbols_when_built = 0;  ///< How many of <mask>, <cls> and <sep> are special.
  size_t symbols_when_loaded = 0;
  bool loading_adds_mask = false;  ///< As an ordinary entry.
};

/// Throws a UsageError for a task that fairseq 0.12 does not have.
FairseqTask find_task(std::string_view name);

/// Throws an Error that names the file and the line at fault.
Dictionary load_dictionary(const std::string& path, const FairseqTask& task);

struct DictionaryLimits {
  int64_t threshold;       ///< The lowest count that is kept.
  int64_t most_words;      ///< With the special symbols. 0 or less for no limit.
  int64_t padding_factor;  ///< The size is padded to a multiple of it.
};

Dictionary build_dictionary(WordCounter& counts, const FairseqTask& task, DictionaryLimits limits);

/// Each word's id.
WordTable index_of(const Dictionary& dictionary);

/// Looks the symbols of each line up in such an index. Both must outlive it.
std::unique_ptr<IdSource> ids_by_dictionary(const Symbols& symbols, const WordTable& index);

}  // namespace tokmill
