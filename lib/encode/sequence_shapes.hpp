#pragma once

#include "lib/encode/frame_writer.hpp"

/// The three ways in which texts become sequences. Each takes the parts of texts in order, and
/// carries from one to the next only what its own rule needs.
namespace tokmill {

/// A part of a text, with what the tokenizer made of it.
struct EncodedPart {
  const TextPart& part;
  TextIds text;
  size_t characters = 0;  ///< Counted only for offsets.
};

/// Each text is one sequence: `prefix text suffix`, and the end token after a document's last.
class WholeSequences {
 public:
  void add(const EncodedPart& encoded, FrameWriter& out) {
    const auto& [part, text, characters] = encoded;
    if (!part.continues) {
      *this = {};
      out.add_prefix();
    }
    out.add_text(text, characters_, !has_ids_);
    characters_ += characters;
    has_ids_ |= !text.ids.empty();
    if (!part.ends_sequence) return;
    out.add_suffix();
    if (part.ends_document) out.add_eos();
    out.end_sequence();
  }

 private:
  // Of the text's earlier parts:
  size_t characters_ = 0;
  bool has_ids_ = false;
};

/// The same, as Megatron has it: a text that gives no ids at all has no sequence. The end token
/// joins the document's last sequence, so each stays open until the next has ids.
class NonEmptySequences {
 public:
  void add(const EncodedPart& encoded, FrameWriter& out) {
    const auto& [part, text, characters] = encoded;
    const Framing& framing = out.framing();
    const bool has_template = !part.absent && !(framing.prefix.empty() && framing.suffix.empty());
    if (!part.continues) text_has_sequence_ = false;
    const bool begins = has_template ? !part.continues : !text_has_sequence_ && !text.ids.empty();
    if (begins) {
      if (is_open_) out.end_sequence();
      is_open_ = true;
      text_has_sequence_ = true;
      out.add_prefix();
    }
    out.add_text(text, 0, false);
    if (has_template && part.ends_sequence) out.add_suffix();
    if (part.ends_document && is_open_) {
      out.add_eos();
      out.end_sequence();
      is_open_ = false;
    }
  }

 private:
  bool is_open_ = false;
  bool text_has_sequence_ = false;
};

/// A text is cut into sequences of at most `max_length`, each with the template. Ids are held until
/// it is known whether their window is the text's last.
class Windows {
 public:
  void add(const EncodedPart& encoded, FrameWriter& out) {
    const Framing& framing = out.framing();
    const TextPart& part = encoded.part;
    hold(encoded);

    // The end token needs a place in the last window.
    const bool needs_eos = part.ends_document && framing.eos != kNoToken;
    const size_t to_place = ids_.size() + needs_eos;
    size_t start = 0;
    while (to_place - start > framing.room()) {
      add_window(start, framing.room(), false, out);
      start += framing.room() - framing.stride;
    }
    if (part.ends_sequence) {
      add_window(start, ids_.size() - start, needs_eos, out);
      start = ids_.size();
    }

    ids_.erase_front(start);
    if (framing.offsets) offsets_.erase_front(start);
  }

 private:
  void hold(const EncodedPart& encoded) {
    const auto& [part, text, characters] = encoded;
    assert(part.continues || ids_.empty());
    if (!part.continues) characters_ = 0;
    ids_.append(text.ids);
    if (text.offsets != nullptr) {
      for (const Offsets& offsets : std::span(text.offsets, text.ids.size()))
        offsets_.push_back(moved(offsets, characters_));
    }
    characters_ += characters;
  }

  void add_window(size_t start, size_t size, bool with_eos, FrameWriter& out) const {
    const Offsets* offsets = out.framing().offsets ? offsets_.data() + start : nullptr;
    out.add_prefix();
    out.add_text({{ids_.data() + start, size}, offsets}, 0, true);
    out.add_suffix();
    if (with_eos) out.add_eos();
    out.end_sequence();
  }

  Buffer<TokenId> ids_;
  Buffer<Offsets> offsets_;  // From the start of the text.
  size_t characters_ = 0;    // Of the text's earlier parts.
};

}  // namespace tokmill
