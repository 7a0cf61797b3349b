#include "lib/api/chat_tokenizer.hpp"

#include "lib/api/messages.hpp"
#include "lib/encode/chat_job.hpp"
#include "lib/io/turns.hpp"

namespace tokmill {

ChatTokenizer::ChatTokenizer(BatchTokenizer& tokenizer, const chat::ChatOptions& options)
    : encoding_{.tokenizer = &tokenizer.tokenizer(), .special_tokens = tokenizer.special_tokens()} {
  const auto warn = [this](const std::string& text) { warnings_.push_back(without_flags(text)); };
  encoding_.chat = with_arguments_named(
      [&] { return load_chat_template(tokenizer.source(), options, {.on_warning = warn}); });
}

ChatTokenizer::Encoded ChatTokenizer::encode(std::span<const std::string_view> records,
                                             unsigned threads) const {
  constexpr size_t kAtOnce = 64;
  Encoded all;
  const size_t groups = (records.size() + kAtOnce - 1) / kAtOnce;
  const auto work = [&](Seat& seat) {
    const std::unique_ptr<IdSource> encoder = chat_encoder(encoding_);
    DocumentBatch batch;
    TokenBatch tokens;
    while (seat.take_one_of(groups)) {
      const size_t first = seat.task() * kAtOnce;
      batch.parts.clear();
      for (size_t i = first; i < std::min(first + kAtOnce, records.size()); ++i)
        batch.parts.push_back({records[i]});
      encoder->encode(batch, tokens);
      if (!batch.faults.empty())
        throw Error("conversation {}: {}", first + batch.faults[0].part, batch.faults[0].cause);
      seat.wait();
      for (const size_t end : tokens.ends) all.ends.push_back(int64_t(all.ids.size() + end));
      all.ids.append(tokens.ids);
      all.mask.append(tokens.mask);
      all.counts.add(tokens.chat);
    }
  };
  with_arguments_named(
      [&] { take_turns(unsigned(std::min<size_t>(threads, records.size() / kAtOnce + 1)), work); });
  return all;
}

}  // namespace tokmill
