#include "lib/encode/framer.hpp"

namespace tokmill {
namespace {

/// A narrow sum lets the loop be vectorized at full width. No part has 2^32 ids.
uint32_t count_of(TokenId wanted, std::span<const TokenId> ids) {
  uint32_t count = 0;
  for (const TokenId id : ids) count += id == wanted;
  return count;
}

}  // namespace

Framer::Framer(const Framing& framing, size_t column) : framing_(framing), column_(column) {
  if (framing.max_length > 0) {
    assert(framing.max_length > framing.prefix.size() + framing.suffix.size() + framing.stride);
    shape_.emplace<Windows>();
  }
  if (framing.drops_empty) {
    assert(framing.max_length == 0 && !framing.offsets);
    shape_.emplace<NonEmptySequences>();
  }
}

bool Framer::stands_alone(const Framing& framing, const DocumentBatch& batch) {
  assert(!batch.parts.empty());
  if (!batch.faults.empty()) return false;
  const TextPart& first = batch.parts.front();
  const TextPart& last = batch.parts.back();
  if (framing.drops_empty || framing.follows_documents())
    return first.starts_document && last.ends_document;
  const bool carries_between_parts = framing.max_length > 0 || framing.offsets;
  return !carries_between_parts || (!first.continues && last.ends_sequence);
}

void Framer::frame(const DocumentBatch& batch, const TokenBatch& tokens, FramedBatch& out) {
  assert(tokens.ends.size() == batch.parts.size());
  assert(!framing_.offsets || tokens.offsets.size() == tokens.ids.size());
  assert(!framing_.has_mask || tokens.mask.size() == tokens.ids.size());
  out.for_each_layer([](PackedBatch& layer) { layer.clear(); });
  out.in_closed = {};
  out.in_open = {};
  out.left_out = {};
  out.trained_left_out = 0;
  std::visit([&](auto& shape) { frame_as(shape, batch, tokens, out); }, shape_);
  out.for_each_layer([](PackedBatch& layer) { layer.seal(); });
}

void Framer::begin_document(const DocumentBatch& batch, const TextPart& part,
                            std::string_view kept) {
  document_.ids = 0;
  document_.ids_before_sequence = 0;
  if (!framing_.origins) return;
  document_.line = batch.first_line + part.line;
  document_.path = batch.member.number > 0 ? batch.member.name : (*framing_.origins)[batch.input];
  document_.fields = kept;
}

template <typename Shape>
void Framer::frame_as(Shape& shape, const DocumentBatch& batch, const TokenBatch& tokens,
                      FramedBatch& out) {
  FrameWriter writer(framing_, document_, out);
  const std::span<const TextPart> parts = batch.parts;
  const bool follows_documents = framing_.follows_documents();
  std::string_view kept = batch.kept;
  for (size_t i = 0; i < parts.size(); ++i) {
    const TextPart& part = parts[i];
    if (part.column != column_) continue;
    if (follows_documents && part.starts_document) {
      begin_document(batch, part, kept.substr(0, part.kept));
      kept.remove_prefix(part.kept);
    }
    if (part.broken && !dropping_) {
      writer.discard_open_document();
      shape = Shape();
      dropping_ = true;
    }
    if (dropping_) {
      dropping_ = !part.ends_document;
      continue;
    }

    const size_t begin = i > 0 ? tokens.ends[i - 1] : 0;
    const std::span<const TokenId> ids(tokens.ids.data() + begin, tokens.ends[i] - begin);
    EncodedPart encoded{part, {ids}};
    if (framing_.offsets) {
      encoded.text.offsets = tokens.offsets.data() + begin;
      encoded.characters = tokens.characters[i];
    }
    if (framing_.has_mask) encoded.text.mask = tokens.mask.data() + begin;
    shape.add(encoded, writer);

    if (!tokens.special_matches.empty()) out.in_open.special += tokens.special_matches[i];
    if (framing_.unknown != kNoToken) out.in_open.unknown += count_of(framing_.unknown, ids);
    if (part.ends_document) writer.end_document();
  }
}

void move_origins_down(FramedBatch& framed, uint64_t first_line) {
  PackedBatch& origins = framed.origins;
  uint64_t start = 0;
  for (const uint64_t end : origins.sequence_ends) {
    Origin::move_down(&origins.bytes[start], first_line);
    start = end;
  }
  origins.seal();
}

}  // namespace tokmill
