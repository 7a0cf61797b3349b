#pragma once

#include "lib/corpus/options.hpp"
#include "lib/encode/token_batch.hpp"
#include "lib/tokenizer/chat/options.hpp"

namespace tokmill {

namespace chat {
class ChatTemplate;
}

enum class TooLong { kFail, kDrop, kTruncate };
constexpr Named<TooLong> kLengthTreatments[] = {
    {TooLong::kFail, "fail"}, {TooLong::kDrop, "drop"}, {TooLong::kTruncate, "truncate"}};

/// All that a worker needs to make ids and a mask of a conversation.
struct ChatEncoding {
  const Tokenizer* tokenizer;
  std::shared_ptr<const chat::ChatTemplate> chat;
  /// Of those that the record spells. The template's own are always matched.
  SpecialTokens special_tokens = SpecialTokens::kMatch;
  uint64_t max_length = 0;  ///< 0 for no limit.
  TooLong too_long = TooLong::kFail;
  bool repairs = false;  ///< Half a surrogate pair, which otherwise breaks its conversation.
};

/// Its parts are whole records. A conversation that is dropped is broken, but gets no fault. The
/// encoding must outlive it.
std::unique_ptr<IdSource> chat_encoder(const ChatEncoding& encoding);

}  // namespace tokmill
