#pragma once

#include <variant>

#include "lib/encode/sequence_shapes.hpp"

namespace tokmill {

/// Makes sequences and documents of one column's ids, and drops the broken documents. It carries an
/// unfinished document from one batch to the next.
class Framer {
 public:
  /// The framing must outlive it.
  Framer(const Framing& framing, size_t column);

  /// Whether a new Framer would frame the batch as one that has seen all before it does, provided
  /// that this one is not dropping(), and leave nothing to carry.
  static bool stands_alone(const Framing& framing, const DocumentBatch& batch);
  /// Whether it is within a broken document.
  bool dropping() const { return dropping_; }

  /// `tokens` are those of the batch's parts. Replaces what `out` holds, and seals it. The lines of
  /// origins count from the batch's first, as far as that is known.
  void frame(const DocumentBatch& batch, const TokenBatch& tokens, FramedBatch& out);

 private:
  template <typename Shape>
  void frame_as(Shape& shape, const DocumentBatch& batch, const TokenBatch& tokens,
                FramedBatch& out);
  void begin_document(const DocumentBatch& batch, const TextPart& part, std::string_view kept);

  const Framing& framing_;
  size_t column_;
  std::variant<WholeSequences, NonEmptySequences, Windows> shape_;
  OpenDocument document_;
  bool dropping_ = false;
};

/// For a batch that was framed before the number of its first line was known.
void move_origins_down(FramedBatch& framed, uint64_t first_line);

}  // namespace tokmill
