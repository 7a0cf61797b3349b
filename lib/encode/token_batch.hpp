#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "lib/corpus/documents.hpp"
#include "lib/encode/chat_counts.hpp"
#include "lib/encode/seam_cutter.hpp"
#include "lib/io/transfer.hpp"
#include "lib/tokenizer/encoder.hpp"
#include "lib/tokenizer/offset_finder.hpp"

namespace tokmill {

/// The ids of a DocumentBatch's parts, without the template's.
struct TokenBatch {
  Buffer<TokenId> ids;
  std::vector<size_t> ends;  ///< In `ids`, for each part.
  /// The special tokens that were matched in each part. Empty if there are none at all.
  std::vector<uint64_t> special_matches;
  uint64_t unknown_words = 0;  ///< That a dictionary lacks.
  float last_score = 0;        ///< A RunningUnigram's sum after the last part.

  // Only with offsets:
  Buffer<Offsets> offsets;         ///< For each id, within its part.
  std::vector<size_t> characters;  ///< In each part.

  // Only for conversations:
  Buffer<uint8_t> mask;  ///< For each id, 1 if it is trained.
  ChatCounts chat;

  void clear();
  void transfer(Transfer& transfer);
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

/// A tokenizer's ids.
class BatchEncoder final : public IdSource {
 public:
  BatchEncoder(const Tokenizer& tokenizer, SpecialTokens special, bool with_offsets);

  void encode(DocumentBatch& batch, TokenBatch& out) override;
  Cutter* cutter() override { return cuts_ && !is_ordered_ ? &seams_ : nullptr; }

  /// Whether the ids of a part that continues depend on all the text before it. Then only a caller
  /// that settles such batches in order may cut documents, with the two methods below.
  bool is_ordered() const { return is_ordered_; }
  Cutter& cutter_for_drafts() { return seams_; }
  /// As encode(), but leaves the `ids` and `ends` of `out` to be resolved from `drafts`.
  void draft(DocumentBatch& batch, TokenBatch& out, Drafts& drafts);

 private:
  using Parts = std::span<const TextPart>;

  void encode_or_break(DocumentBatch& batch, TokenBatch& out, Drafts& drafts);
  uint32_t sound_lines(std::string_view text, TokenBatch& scratch);
  void encode_all(Parts parts, TokenBatch& out, Drafts& drafts);
  void encode_fast(Parts parts, bool one_at_a_time, TokenBatch& out, Drafts& drafts);
  void find_offsets(Parts parts, TokenBatch& out);
  void encode_plainly(Parts parts, TokenBatch& out);

  std::optional<Encoder> fast_;
  // With offsets, one of these. The second takes the place of the Encoder.
  std::optional<OffsetFinder> offsets_;
  std::optional<PlainEncoder> plain_;
  Buffer<TokenId> values_;
  std::vector<size_t> value_ends_;
  Drafts drafts_;
  DraftResolver resolver_;
  SeamCutter seams_;
  bool cuts_;
  bool is_ordered_;
};

}  // namespace tokmill
