#pragma once

#include <vector>

#include "lib/dataset/writer.hpp"
#include "lib/pipeline/token_batch.hpp"

namespace tokmill {

/// What surrounds a text's own ids in a dataset.
struct Framing {
  std::vector<TokenId> prefix;  ///< Of every sequence.
  std::vector<TokenId> suffix;
  TokenId eos = kNoToken;  ///< After a document's last sequence's suffix.
  size_t max_length = 0;   ///< Of a sequence, all told. 0 for no limit.
  size_t stride = 0;       ///< How many of the text's ids two windows share.
  /// A sequence without ids is left out, and a document without any gets no end token.
  bool drops_empty = false;
  bool offsets = false;
  IdType type = IdType::kInt32;

  /// For the text's ids in a window.
  size_t room() const { return max_length - prefix.size() - suffix.size(); }
};

struct FramedBatch {
  PackedBatch ids;
  PackedBatch offsets;  ///< An int32 start and end for each id, if wanted.
};

/// Adds the template, cuts windows, drops broken documents and narrows the ids. It carries an
/// unfinished document from one batch to the next.
class Framer {
 public:
  Framer(const Framing& framing, size_t column) : framing_(framing), column_(column) {}

  /// Whether a new Framer would frame the batch as one that has seen all before it does, provided
  /// that this one is not dropping(), and leave nothing to carry.
  static bool stands_alone(const Framing& framing, const DocumentBatch& batch);
  /// Whether it is within a broken document.
  bool dropping() const { return dropping_; }

  void frame(std::span<const TextPart> parts, const TokenBatch& tokens, FramedBatch& out);

 private:
  struct Run {
    std::span<const TokenId> ids;
    const Offsets* offsets = nullptr;
  };

  void drop_document(FramedBatch& out);
  void add_unless_empty(const TextPart& part, Run run, FramedBatch& out);
  void add_windowed(const TextPart& part, Run run, FramedBatch& out);
  void add(Run run, bool starts_sequence, FramedBatch& out) const;
  void add_marks(std::span<const TokenId> ids, FramedBatch& out) const;
  void end_sequence(bool with_eos, FramedBatch& out) const;

  const Framing& framing_;
  size_t column_;
  bool dropping_ = false;
  bool sequence_open_ = false;  // With drops_empty, one stays open until the next has ids.
  size_t characters_ = 0;       // Of the current sequence, in earlier parts.
  bool has_ids_ = false;        // Likewise.
  Buffer<TokenId> held_ids_;    // Not yet in a full window.
  Buffer<Offsets> held_offsets_;
};

}  // namespace tokmill
