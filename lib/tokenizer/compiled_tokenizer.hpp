#pragma once

#include <map>

#include "formats/tokenizer/table_store.hpp"
#include "lib/io/file_cache.hpp"
#include "lib/tokenizer/model_files.hpp"
#include "lib/tokenizer/pretokenize/scanner.hpp"
#include "lib/tokenizer/tokenizer_choice.hpp"

namespace tokmill {

/// The place in the user's cache for one choice of a tokenizer, compiled.
///
/// Its key is a hash of this build of the program, and so of its rules, of the choice, and of the
/// contents of the chief files. The entry lists every file that was consulted, and is used only if
/// all are as they were.
class CompiledTokenizer {
 public:
  /// The files and the options must outlive it.
  CompiledTokenizer(const TokenizerChoice& choice, const Kernel& kernel, ModelFiles& files,
                    const RunOptions& run);

  /// A store that replays the entry, if there is a valid one.
  std::optional<TableStore> find();

  /// A store to build with, once the files have been read. It records if there can be an entry.
  TableStore begin();
  /// Makes the entry, once all is built.
  void finish(const TableStore& store) const;

 private:
  using Consulted = ModelFiles::Consulted;

  std::optional<uint64_t> find_key(const TokenizerChoice& choice, const Kernel& kernel);
  const std::optional<Consulted>& peek(const std::string& name);
  bool is_unchanged(const Consulted& file);

  ModelFiles& files_;
  const RunOptions& run_;
  std::optional<FileCache> cache_;
  std::map<std::string, std::optional<Consulted>> peeked_;
  std::optional<uint64_t> key_;  // Nothing if there can be no entry.
};

}  // namespace tokmill
