#pragma once

#include <string>

#include "lib/encode/chat_encoder.hpp"
#include "lib/encode/framing.hpp"
#include "lib/tokenizer/stages.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {

/// How text becomes sequences, for `encode` and `count`.
struct TokenOptions {
  TokenizerChoice tokenizer;
  bool append_eos = false;
  std::string eos_token;  ///< Implies append_eos.
  std::string bos_token;
  bool use_template = true;
  SpecialTokens special_tokens = SpecialTokens::kMatch;
  uint64_t max_length = 0;
  uint64_t stride = 0;
  LengthLimits limits;

  bool has_ids = false;   ///< The records hold ids, and no text.
  bool has_mask = false;  ///< And a mask for those.

  bool is_chat = false;  ///< The records are conversations. The next two are only for those.
  chat::ChatOptions chat;
  std::optional<TooLong> too_long;
};

/// Checks the options against the tokenizer. Throws a UsageError if they do not fit.
Framing resolve_framing(const TokenOptions& options, TokenizerSource& source);

/// The tokens that begin every sequence and end every document, each null or its text and id.
Json describe_ends(const Framing& framing, const Tokenizer& tokenizer);

}  // namespace tokmill
