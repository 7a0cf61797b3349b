#pragma once

#include <optional>
#include <vector>

#include "lib/corpus/boundaries.hpp"
#include "lib/corpus/documents.hpp"
#include "lib/tokenizer/encoder.hpp"
#include "lib/tokenizer/plain_encoder.hpp"

namespace tokmill {

/// The ids of a DocumentBatch's parts, without the template's.
struct TokenBatch {
  Buffer<TokenId> ids;
  std::vector<size_t> ends;  ///< In `ids`, for each part.
  uint64_t special_matches = 0;

  // Only with offsets:
  Buffer<Offsets> offsets;         ///< For each id, within its part.
  std::vector<size_t> characters;  ///< In each part.
};

/// Turns DocumentBatches into TokenBatches, and says where documents may be cut. For one thread.
class BatchEncoder final : public Cutter {
 public:
  BatchEncoder(const Tokenizer& tokenizer, SpecialTokens special, bool with_offsets);

  /// A part that cannot be encoded is broken, and gets a fault. The ids are drafts if the
  /// tokenizer has a RunningUnigram and there are no offsets.
  void encode(DocumentBatch& batch, TokenBatch& out);

  /// This, or null if documents must stay whole.
  Cutter* cutter() { return cuts_ ? this : nullptr; }
  std::optional<size_t> find(std::string_view text, size_t from, size_t to) override {
    return seams_.find(text, from, to);
  }
  size_t context() const override { return seams_.context(); }

 private:
  void encode_all(std::span<const TextPart> parts, TokenBatch& out);

  std::optional<Encoder> fast_;
  std::optional<PlainEncoder> plain_;
  SeamFinder seams_;
  bool cuts_;
};

}  // namespace tokmill
