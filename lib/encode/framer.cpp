#include "lib/pipeline/framer.hpp"

#include <array>

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

/// With `Block` above 1, kPadding bytes must follow the ids. Whole blocks spare short texts a
/// branch on their length.
template <typename Narrow, size_t Block>
void append_as(std::span<const TokenId> ids, Buffer<char>& bytes) {
  static_assert(Block * sizeof(TokenId) <= kPadding);
  char* to = bytes.room_for(ids.size() * sizeof(Narrow));
  for (size_t i = 0; i < ids.size(); i += Block) {
    std::array<Narrow, Block> block;
    for (size_t j = 0; j < Block; ++j) block[j] = Narrow(ids.data()[i + j]);
    store(to + i * sizeof(Narrow), block);
  }
  bytes.set_end(to + ids.size() * sizeof(Narrow));
}

template <size_t Block>
void append_ids(std::span<const TokenId> ids, IdType type, Buffer<char>& bytes) {
  type == IdType::kUint16 ? append_as<uint16_t, Block>(ids, bytes)
                          : append_as<uint32_t, Block>(ids, bytes);
}

Offsets moved(Offsets offsets, size_t by) {
  if (by + offsets.if_first.end > INT32_MAX) {
    throw Error("a document has more than {} characters, which is too many for --offsets",
                INT32_MAX);
  }
  const auto move = [by](Span span) {
    return Span{uint32_t(span.begin + by), uint32_t(span.end + by)};
  };
  return {move(offsets.span), move(offsets.if_first)};
}

}  // namespace

bool Framer::stands_alone(const Framing& framing, const DocumentBatch& batch) {
  if (!batch.faults.empty()) return false;
  if (framing.drops_empty)
    return batch.parts.front().starts_document && batch.parts.back().ends_document;
  if (framing.max_length == 0 && !framing.offsets) return true;
  return !batch.parts.front().continues && batch.parts.back().ends_sequence;
}

void Framer::frame(std::span<const TextPart> parts, const TokenBatch& tokens, FramedBatch& out) {
  out.ids.clear();
  out.offsets.clear();
  for (size_t i = 0, begin = 0; i < parts.size(); begin = tokens.ends[i++]) {
    const TextPart& part = parts[i];
    if (part.column != column_) continue;
    if (part.broken && !dropping_) drop_document(out);
    if (dropping_) {
      dropping_ = !part.ends_document;
      continue;
    }
    if (!part.continues) characters_ = has_ids_ = false;
    const Run run{{tokens.ids.data() + begin, tokens.ends[i] - begin},
                  framing_.offsets ? tokens.offsets.data() + begin : nullptr};
    if (framing_.max_length > 0) {
      add_windowed(part, run, out);
    } else if (framing_.drops_empty) {
      add_unless_empty(part, run, out);
    } else {
      if (!part.continues) add_marks(framing_.prefix, out);
      add(run, !has_ids_, out);
      if (part.ends_sequence) end_sequence(part.ends_document, out);
    }
    has_ids_ |= !run.ids.empty();
    if (framing_.offsets) characters_ += tokens.characters[i];
    if (!part.ends_document) continue;
    out.ids.document_ends.push_back(uint32_t(out.ids.sequence_ends.size()));
    if (framing_.offsets) out.offsets.document_ends.push_back(out.ids.document_ends.back());
  }
  out.ids.seal();
  out.offsets.seal();
}

void Framer::drop_document(FramedBatch& out) {
  for (PackedBatch* packed : {&out.ids, &out.offsets}) {
    const size_t sequences = packed->document_ends.empty() ? 0 : packed->document_ends.back();
    packed->discards_open_document |= packed->document_ends.empty();
    packed->sequence_ends.resize(sequences);
    packed->bytes.resize(sequences > 0 ? packed->sequence_ends.back() : 0);
  }
  held_ids_.clear();
  held_offsets_.clear();
  dropping_ = true;
}

void Framer::add_unless_empty(const TextPart& part, Run run, FramedBatch& out) {
  const auto close = [&] { out.ids.sequence_ends.push_back(out.ids.bytes.size()); };
  const bool has_marks = !part.absent && !(framing_.prefix.empty() && framing_.suffix.empty());
  if (has_marks ? !part.continues : !has_ids_ && !run.ids.empty()) {
    if (std::exchange(sequence_open_, true)) close();
    add_marks(framing_.prefix, out);
  }
  add(run, false, out);
  if (has_marks && part.ends_sequence) add_marks(framing_.suffix, out);
  if (!part.ends_document || !std::exchange(sequence_open_, false)) return;
  if (framing_.eos != kNoToken) add_marks({&framing_.eos, 1}, out);
  close();
}

void Framer::add_windowed(const TextPart& part, Run run, FramedBatch& out) {
  held_ids_.append(run.ids);
  for (size_t i = 0; run.offsets != nullptr && i < run.ids.size(); ++i) {
    held_offsets_.push_back(moved(run.offsets[i], characters_));
  }
  const size_t base = std::exchange(characters_, 0);  // What is held has been moved already.
  const auto add_window = [&](size_t from, size_t size, bool with_eos) {
    add_marks(framing_.prefix, out);
    add({{held_ids_.data() + from, size}, framing_.offsets ? held_offsets_.data() + from : nullptr},
        true, out);
    end_sequence(with_eos, out);
  };
  // The end token needs a place in the last window.
  const size_t waiting = held_ids_.size() + (part.ends_document && framing_.eos != kNoToken);
  size_t from = 0;
  for (; waiting - from > framing_.room(); from += framing_.room() - framing_.stride) {
    add_window(from, framing_.room(), false);
  }
  if (part.ends_sequence) {
    add_window(from, held_ids_.size() - from, part.ends_document);
    from = held_ids_.size();
  }
  held_ids_.erase_front(from);
  if (framing_.offsets) held_offsets_.erase_front(from);
  characters_ = base;
}

void Framer::add(Run run, bool starts_sequence, FramedBatch& out) const {
  if (run.ids.empty()) return;
  append_ids<16>(run.ids, framing_.type, out.ids.bytes);
  for (size_t i = 0; framing_.offsets && i < run.ids.size(); ++i) {
    const Offsets offsets = moved(run.offsets[i], characters_);
    out.offsets.bytes.append(
        bytes_of_value(i == 0 && starts_sequence ? offsets.if_first : offsets.span));
  }
}

void Framer::add_marks(std::span<const TokenId> ids, FramedBatch& out) const {
  if (ids.empty()) return;
  append_ids<1>(ids, framing_.type, out.ids.bytes);
  for (size_t i = 0; framing_.offsets && i < ids.size(); ++i)
    out.offsets.bytes.append(bytes_of_value(Span{}));
}

void Framer::end_sequence(bool with_eos, FramedBatch& out) const {
  add_marks(framing_.suffix, out);
  if (with_eos && framing_.eos != kNoToken) add_marks({&framing_.eos, 1}, out);
  out.ids.sequence_ends.push_back(out.ids.bytes.size());
  if (framing_.offsets) out.offsets.sequence_ends.push_back(out.offsets.bytes.size());
}

}  // namespace tokmill
