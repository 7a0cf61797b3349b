#pragma once

#include "formats/dataset/manifest.hpp"
#include "lib/io/run_options.hpp"
#include "lib/tokenizer/tokenizer_choice.hpp"
#include "lib/transform/options.hpp"

namespace tokmill {

enum class PadToken { kEos, kPad };
constexpr Named<PadToken> kPadTokens[] = {{PadToken::kEos, "eos"}, {PadToken::kPad, "pad"}};

struct PackOptions {
  TransformOptions common;
  uint64_t length = 0;
  std::optional<uint64_t> pad_id;     ///< Without one, rows are left short.
  std::optional<PadToken> pad_token;  ///< In place of that.
  TokenizerChoice tokenizer;          ///< Whose token that is. By default the manifest's.
};

struct PackResult {
  Manifest manifest;
  std::optional<uint64_t> pad_id;
  uint64_t rows = 0;
  uint64_t padding = 0;  ///< The places in rows that no document fills.
  uint64_t packed_documents = 0;
  uint64_t split_documents = 0;
  uint64_t empty_documents = 0;
};

/// Writes a sequence for each row, and beside them where each row's documents begin and end.
PackResult pack(PackOptions options, const RunOptions& run);

}  // namespace tokmill
