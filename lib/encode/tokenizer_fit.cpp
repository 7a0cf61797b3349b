#include "lib/encode/tokenizer_fit.hpp"

#include <atomic>

namespace tokmill {
namespace {

/// What all threads have seen.
struct Usage {
  std::vector<std::atomic<bool>> is_used;  // By id.
  std::atomic<uint64_t> bytes = 0;
};

class WatchedEncoder final : public IdSource {
 public:
  WatchedEncoder(const Tokenizer& tokenizer, bool cuts, Usage& usage)
      : encoder_(tokenizer, SpecialTokens::kMatch, false), cuts_(cuts), usage_(usage) {}

  void encode(DocumentBatch& batch, TokenBatch& out) override {
    encoder_.encode(batch, out);
    uint64_t bytes = 0;
    for (const TextPart& part : batch.parts) bytes += part.text.size();
    usage_.bytes += bytes;
    // Only reading a flag that is set leaves its cache line shared.
    for (const TokenId id : out.ids) {
      if (!usage_.is_used[id].load(std::memory_order_relaxed)) usage_.is_used[id] = true;
    }
  }
  Cutter* cutter() override { return cuts_ ? encoder_.cutter() : nullptr; }

 private:
  BatchEncoder encoder_;
  bool cuts_;
  Usage& usage_;
};

}  // namespace

TokenizerFit measure_fit(const Tokenizer& tokenizer, const InputOptions& options,
                         std::span<const Input> inputs, const RunOptions& run) {
  Usage usage{std::vector<std::atomic<bool>>(tokenizer.vocabulary_size())};
  // What was seen of a document cannot be taken back if a later part of it is to be skipped.
  const bool cuts = options.on_error == OnError::kFail;
  const TokenizeJob job{
      .framing = {.unknown = tokenizer.unknown_id()}, .tokenizer = &tokenizer, .make_source = [&] {
        return std::make_unique<WatchedEncoder>(tokenizer, cuts, usage);
      }};
  TokenizerFit fit{tokenize(job, options, inputs, run)};
  fit.text_bytes = usage.bytes;
  for (const std::atomic<bool>& is_used : usage.is_used) fit.used_tokens += is_used;
  return fit;
}

}  // namespace tokmill
