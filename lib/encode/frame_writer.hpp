#pragma once

#include <array>
#include <cassert>

#include "formats/base/bytes.hpp"
#include "formats/dataset/origins.hpp"
#include "lib/encode/framing.hpp"
#include "lib/encode/token_batch.hpp"

namespace tokmill {

/// Some ids of a text. kPadding readable bytes follow them.
struct TextIds {
  std::span<const TokenId> ids;
  const Offsets* offsets = nullptr;  ///< One for each id, if the framing has offsets.
  const uint8_t* mask = nullptr;     ///< Likewise.
};

[[noreturn]] [[gnu::noinline]] inline void refuse_long_offsets() {
  throw Error("a document has more than {} characters, which is too many for --offsets", INT32_MAX);
}

/// Counted from `by` characters earlier. Throws an Error if an int32 cannot hold that.
inline Offsets moved(Offsets offsets, size_t by) {
  if (by + offsets.if_first.end > INT32_MAX) refuse_long_offsets();
  const auto move = [by](Span span) {
    return Span{uint32_t(span.begin + by), uint32_t(span.end + by)};
  };
  return {move(offsets.span), move(offsets.if_first)};
}

/// Appends to a FramedBatch, in the final type of ids, and keeps its layers in step.
class FrameWriter {
 public:
  FrameWriter(const Framing& framing, OpenDocument& document, FramedBatch& out)
      : framing_(framing), document_(document), out_(out) {}

  const Framing& framing() const { return framing_; }

  /// The sequence has `characters_before` ahead of those from which the offsets count.
  void add_text(TextIds text, size_t characters_before, bool are_first_ids) {
    assert(text.ids.empty() || (text.offsets != nullptr) == framing_.offsets);
    if (text.ids.empty()) return;
    append_ids<16>(text.ids);
    if (framing_.has_mask) out_.mask.bytes.append(bytes_of(std::span(text.mask, text.ids.size())));
    if (!framing_.offsets) return;
    char* to = out_.offsets.bytes.room_for(text.ids.size() * sizeof(Span));
    for (size_t i = 0; i < text.ids.size(); ++i)
      store(to + i * sizeof(Span), moved(text.offsets[i], characters_before).span);
    if (are_first_ids) store(to, moved(text.offsets[0], characters_before).if_first);
    out_.offsets.bytes.set_end(to + text.ids.size() * sizeof(Span));
  }

  void add_prefix() { add_marks(framing_.prefix); }
  void add_suffix() { add_marks(framing_.suffix); }
  void add_eos() {
    if (framing_.eos != kNoToken) add_marks({&framing_.eos, 1});
  }

  void end_sequence() {
    out_.ids.sequence_ends.push_back(out_.ids.bytes.size());
    if (framing_.offsets) out_.offsets.sequence_ends.push_back(out_.offsets.bytes.size());
    if (framing_.has_mask) out_.mask.sequence_ends.push_back(out_.mask.bytes.size());
    if (framing_.origins) add_origin();
  }

  /// Unless its length is beyond the limits.
  void end_document() {
    if (!framing_.limits.allow(document_.ids)) [[unlikely]]
      return leave_out_document();
    const auto sequences = uint32_t(out_.ids.sequence_ends.size());
    out_.ids.document_ends.push_back(sequences);
    if (framing_.offsets) out_.offsets.document_ends.push_back(sequences);
    if (framing_.has_mask) out_.mask.document_ends.push_back(sequences);
    if (framing_.origins) out_.origins.document_ends.push_back(sequences);
    out_.in_closed.add(out_.in_open);
    out_.in_open = {};
  }

  void discard_open_document() {
    out_.for_each_layer([](PackedBatch& layer) { layer.cut_open_document(); });
    out_.in_open = {};
  }

 private:
  void add_origin() {
    if (document_.ids - document_.ids_before_sequence > INT32_MAX)
      throw Error("a sequence has more than {} ids, so --origins needs --max-length", INT32_MAX);
    Origin{document_.line, document_.ids_before_sequence, document_.path, document_.fields}
        .append_to(out_.origins.bytes);
    out_.origins.sequence_ends.push_back(out_.origins.bytes.size());
    document_.ids_before_sequence = document_.ids;
  }

  void leave_out_document() {
    out_.left_out.add(framing_.limits.count(document_.ids));
    // One with a mask is never cut, so all of it is in this batch.
    const std::string_view mask = view(out_.mask.bytes).substr(out_.mask.closed_bytes());
    out_.trained_left_out += uint64_t(std::ranges::count(mask, 1));
    discard_open_document();
  }

  /// Tokens that no text spells.
  void add_marks(std::span<const TokenId> ids) {
    if (ids.empty()) return;
    assert(!framing_.has_mask);
    append_ids<1>(ids);
    if (!framing_.offsets) return;
    for (size_t i = 0; i < ids.size(); ++i) out_.offsets.bytes.append(bytes_of_value(Span{}));
  }

  template <size_t Block>
  void append_ids(std::span<const TokenId> ids) {
    document_.ids += ids.size();
    if (framing_.type == IdType::kUint16) {
      append_as<uint16_t, Block>(ids, out_.ids.bytes);
    } else {
      append_as<uint32_t, Block>(ids, out_.ids.bytes);
    }
  }

  /// With `Block` above 1, it reads into the padding. Whole blocks spare short texts a branch on
  /// their length.
  template <typename Narrow, size_t Block>
  static void append_as(std::span<const TokenId> ids, Buffer<char>& bytes) {
    static_assert(Block * sizeof(TokenId) <= kPadding);
    char* to = bytes.room_for(ids.size() * sizeof(Narrow));
    for (size_t i = 0; i < ids.size(); i += Block) {
      std::array<Narrow, Block> block;
      for (size_t j = 0; j < Block; ++j) block[j] = Narrow(ids.data()[i + j]);
      store(to + i * sizeof(Narrow), block);
    }
    bytes.set_end(to + ids.size() * sizeof(Narrow));
  }

  const Framing& framing_;
  OpenDocument& document_;
  FramedBatch& out_;
};

}  // namespace tokmill
