#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lib/corpus/documents.hpp"
#include "lib/pipeline/seam_cutter.hpp"
#include "lib/tokenizer/encoder.hpp"
#include "lib/tokenizer/plain_encoder.hpp"

namespace tokmill {

/// The ids of a DocumentBatch's parts, without the template's.
struct TokenBatch {
  Buffer<TokenId> ids;
  std::vector<size_t> ends;  ///< In `ids`, for each part.
  uint64_t special_matches = 0;
  uint64_t unknown_words = 0;  ///< That a dictionary lacks.

  // Only with offsets:
  Buffer<Offsets> offsets;         ///< For each id, within its part.
  std::vector<size_t> characters;  ///< In each part.

  void clear();
};

/// Turns DocumentBatches into TokenBatches. For one thread.
class IdSource {
 public:
  virtual ~IdSource() = default;

  /// A part that cannot be encoded is broken, and gets a fault.
  virtual void encode(DocumentBatch& batch, TokenBatch& out) = 0;
  /// Null if documents must stay whole.
  virtual Cutter* cutter() { return nullptr; }
};

/// An IdSource that takes one text at a time, and throws an Error for a bad one.
std::unique_ptr<IdSource> ids_by_text(
    std::function<void(std::string_view, Buffer<TokenId>&)> encode);

/// A tokenizer's ids. They are drafts if it has a RunningUnigram and there are no offsets.
class BatchEncoder final : public IdSource {
 public:
  BatchEncoder(const Tokenizer& tokenizer, SpecialTokens special, bool with_offsets);

  void encode(DocumentBatch& batch, TokenBatch& out) override;
  Cutter* cutter() override { return cuts_ ? &seams_ : nullptr; }

 private:
  uint32_t sound_lines(std::string_view text, TokenBatch& scratch);
  void encode_all(std::span<const TextPart> parts, TokenBatch& out);

  std::optional<Encoder> fast_;
  std::optional<PlainEncoder> plain_;
  SeamCutter seams_;
  bool cuts_;
};

}  // namespace tokmill
