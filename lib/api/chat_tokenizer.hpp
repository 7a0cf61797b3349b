#pragma once

#include "lib/api/batch_tokenizer.hpp"
#include "lib/encode/chat_encoder.hpp"

namespace tokmill {

/// Encodes conversations that are in memory, for any number of callers at once.
class ChatTokenizer {
 public:
  struct Encoded {
    Buffer<TokenId> ids;
    Buffer<uint8_t> mask;
    Buffer<int64_t> ends;  ///< In those two, for each conversation.
    ChatCounts counts;
  };

  /// The tokenizer must outlive it, and no other thread may use that one's source meanwhile.
  ChatTokenizer(BatchTokenizer& tokenizer, const chat::ChatOptions& options);

  /// Those that loading the template gave.
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Each record is JSON in valid UTF-8. Of several bad ones, the Error names the first.
  Encoded encode(std::span<const std::string_view> records, unsigned threads) const;

 private:
  std::vector<std::string> warnings_;
  ChatEncoding encoding_;
};

}  // namespace tokmill
