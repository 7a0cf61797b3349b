#pragma once

#include <string>
#include <vector>

#include "lib/pipeline/corpus_job.hpp"
#include "lib/pipeline/framer.hpp"
#include "lib/pipeline/tokenizer_source.hpp"

namespace tokmill {

class Checkpoints;

/// How text becomes sequences, for `encode` and `count`.
struct TokenOptions {
  std::string tokenizer;
  std::string pattern;
  bool append_eos = false;
  std::string eos_token;  ///< Implies append_eos.
  std::string bos_token;
  bool use_template = true;
  SpecialTokens special_tokens = SpecialTokens::kMatch;
  uint64_t max_length = 0;
  uint64_t stride = 0;
};

/// Checks the options against the tokenizer. Throws a UsageError if they do not fit.
Framing resolve_framing(const TokenOptions& options, TokenizerSource& source);

struct InputCounts {
  std::string name;
  uint64_t documents = 0;
  uint64_t tokens = 0;
};

struct TokenCounts {
  CorpusCounts corpus;
  uint64_t documents = 0;
  uint64_t sequences = 0;
  uint64_t tokens = 0;
  uint64_t special_tokens = 0;      ///< Matched in the text.
  uint64_t unknown_words = 0;       ///< As in TokenBatch.
  uint64_t resumed_bytes = 0;       ///< Those that an earlier run had done.
  std::vector<InputCounts> inputs;  ///< Of this run alone.

  /// The totals, as manifests and results give them.
  Json to_json() const;
};

/// Where the documents of one key go. Null writers only count.
struct ColumnWriters {
  DatasetWriter* ids = nullptr;
  DatasetWriter* offsets = nullptr;  ///< Set if the framing has offsets.
};

struct TokenizeJob {
  Framing framing;
  std::vector<ColumnWriters> columns{{}};
  /// The ids come from the tokenizer if there is one, and else from a source for each worker.
  const Tokenizer* tokenizer = nullptr;
  SpecialTokens special_tokens = SpecialTokens::kMatch;
  std::function<std::unique_ptr<IdSource>()> make_source;
  ErrorLog* errors = nullptr;
  Checkpoints* checkpoints = nullptr;
};

/// Also finishes the writers' indexes, on every thread. The counts are of all columns together.
TokenCounts tokenize(const TokenizeJob& job, const InputOptions& options,
                     std::span<const Input> inputs, const RunOptions& run);

/// The tokens that begin every sequence and end every document, each null or its text and id.
Json describe_ends(const Framing& framing, const Tokenizer& tokenizer);

}  // namespace tokmill
