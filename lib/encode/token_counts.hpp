#pragma once

#include <string>
#include <vector>

#include "lib/dataset/length_limits.hpp"
#include "lib/encode/chat_counts.hpp"
#include "lib/pipeline/position.hpp"

namespace tokmill {

struct InputCounts {
  std::string name;
  uint64_t documents = 0;
  uint64_t tokens = 0;
  uint64_t unknown_tokens = 0;
  uint64_t bytes = 0;
};

struct TokenCounts {
  CorpusCounts corpus;
  uint64_t documents = 0;
  uint64_t sequences = 0;
  uint64_t tokens = 0;
  uint64_t special_tokens = 0;  ///< Matched in the text.
  uint64_t unknown_tokens = 0;
  bool has_unknown_token = false;
  uint64_t unknown_words = 0;  ///< As in TokenBatch.
  uint64_t resumed_bytes = 0;  ///< Those that an earlier run had done.
  std::optional<ChatCounts> chat;
  std::optional<LengthCounts> left_out;  ///< If there are limits.
  std::vector<InputCounts> inputs;       ///< Of this run alone.

  /// The totals, as manifests and results give them.
  Json to_json() const;
};

/// For a warning, if so many of the tokens are unknown that the tokenizer does not fit the text.
/// Otherwise empty.
std::string describe_many_unknown(uint64_t unknown, uint64_t tokens);

}  // namespace tokmill
