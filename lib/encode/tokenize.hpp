#pragma once

#include <vector>

#include "lib/encode/framer.hpp"
#include "lib/encode/token_counts.hpp"
#include "lib/encode/token_options.hpp"
#include "lib/pipeline/corpus_job.hpp"

namespace tokmill {

class Checkpoints;
class InputAccounts;

/// Where the documents of one key go. Null writers only count.
struct ColumnWriters {
  DatasetWriter* ids = nullptr;
  DatasetWriter* offsets = nullptr;  ///< Set if the framing has offsets.
  DatasetWriter* mask = nullptr;     ///< Likewise.
  DatasetWriter* origins = nullptr;

  /// Those that are set.
  std::vector<DatasetWriter*> all() const {
    std::vector<DatasetWriter*> writers{ids, offsets, mask, origins};
    std::erase(writers, nullptr);
    return writers;
  }
};

struct TokenizeJob {
  Framing framing;
  std::vector<ColumnWriters> columns{{}};
  /// The ids come from a source for each worker if there is one, and else from the tokenizer.
  const Tokenizer* tokenizer = nullptr;
  SpecialTokens special_tokens = SpecialTokens::kMatch;
  std::function<std::unique_ptr<IdSource>()> make_source;
  ErrorLog* errors = nullptr;
  Checkpoints* checkpoints = nullptr;
  InputAccounts* accounts = nullptr;  ///< Only for one column.
  std::string folder;                 ///< As in CorpusJob, like the next.
  bool is_shard = false;
};

/// Also finishes the writers' indexes, on every thread. The counts are of all columns together.
TokenCounts tokenize(const TokenizeJob& job, const InputOptions& options,
                     std::span<const Input> inputs, const RunOptions& run);

}  // namespace tokmill
