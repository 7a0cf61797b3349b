#include "lib/encode/token_batch.hpp"

#include <cassert>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

class TextByText final : public IdSource {
 public:
  explicit TextByText(std::function<void(std::string_view, Buffer<TokenId>&)> encode)
      : encode_(std::move(encode)) {}

  void encode(DocumentBatch& batch, TokenBatch& out) override {
    out.clear();
    for (size_t i = 0; i < batch.parts.size(); ++i) {
      try {
        if (!batch.parts[i].broken && !batch.parts[i].absent) encode_(batch.parts[i].text, out.ids);
      } catch (const Error& error) {
        batch.break_part(i, error.what());
      }
      out.ends.push_back(out.ids.size());
    }
  }

 private:
  std::function<void(std::string_view, Buffer<TokenId>&)> encode_;
};

Start start_of(const TextPart& part) {
  return part.continues ? Start::kContinued : Start::kDocument;
}

void note_matches(TokenBatch& out, size_t part, size_t parts, uint64_t count) {
  if (count == 0) return;
  out.special_matches.resize(parts);
  out.special_matches[part] = count;
}

}  // namespace

void TokenBatch::clear() {
  ids.recycle();
  ends.clear();
  special_matches.clear();
  unknown_words = 0;
  last_score = 0;
  offsets.recycle();
  characters.clear();
  mask.recycle();
  chat = {};
}

void TokenBatch::transfer(Transfer& transfer) {
  transfer.array(ids);
  transfer.array(ends);
  transfer.array(special_matches);
  transfer.value(unknown_words);
  transfer.value(last_score);
  transfer.array(offsets);
  transfer.array(characters);
  transfer.array(mask);
  transfer.value(chat);
}

std::unique_ptr<IdSource> ids_by_text(
    std::function<void(std::string_view, Buffer<TokenId>&)> encode) {
  return std::make_unique<TextByText>(std::move(encode));
}

BatchEncoder::BatchEncoder(const Tokenizer& tokenizer, SpecialTokens special, bool with_offsets)
    : resolver_(tokenizer.running_unigram()),
      seams_(tokenizer),
      cuts_(!with_offsets || tokenizer.can_cut_with_offsets()),
      is_ordered_(!with_offsets && tokenizer.running_unigram() != nullptr) {
  if (!with_offsets) {
    fast_.emplace(tokenizer, special);
  } else if (const std::optional<Yield> yield = OffsetFinder::needs(tokenizer)) {
    fast_.emplace(tokenizer, special, *yield);
    offsets_.emplace(tokenizer, special);
  } else {
    plain_.emplace(tokenizer, special);
  }
}

void BatchEncoder::encode(DocumentBatch& batch, TokenBatch& out) {
  assert(!is_ordered_ || batch.parts.empty() || !batch.parts.front().continues);
  if (fast_) resolver_.take_back(drafts_, offsets_ ? values_ : out.ids);
  encode_or_break(batch, out, drafts_);
  if (offsets_) {
    find_offsets(batch.parts, out);
  } else if (fast_) {
    out.last_score = resolver_.resolve(drafts_, 0, out.ids, out.ends);
  }
}

void BatchEncoder::find_offsets(Parts parts, TokenBatch& out) {
  resolver_.resolve(drafts_, 0, values_, value_ends_);
  size_t begin = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::span<const TokenId> values(values_.data() + begin, value_ends_[i] - begin);
    offsets_->find(parts[i].text, start_of(parts[i]), values, out.ids, out.offsets);
    out.ends.push_back(out.ids.size());
    out.characters.push_back(utf8::count(parts[i].text));
    begin = value_ends_[i];
  }
}

void BatchEncoder::draft(DocumentBatch& batch, TokenBatch& out, Drafts& drafts) {
  assert(is_ordered_);
  encode_or_break(batch, out, drafts);
}

void BatchEncoder::encode_or_break(DocumentBatch& batch, TokenBatch& out, Drafts& drafts) {
  try {
    return encode_all(batch.parts, out, drafts);
  } catch (const Error&) {
    // The queue mixes documents, so the culprits are found by trying each alone.
    for (size_t i = 0; i < batch.parts.size(); ++i) {
      try {
        encode_all({&batch.parts[i], 1}, out, drafts);
      } catch (const Error& error) {
        const bool has_lines = batch.format == InputFormat::kText;
        batch.break_part(i, error.what(), has_lines ? sound_lines(batch.parts[i].text, out) : 0);
      }
    }
  }
  encode_all(batch.parts, out, drafts);
}

/// How many lines come before the first that fails by itself, or 0 if none does.
uint32_t BatchEncoder::sound_lines(std::string_view text, TokenBatch& scratch) {
  uint32_t lines = 0;
  try {
    for_each_line(text, [&](std::string_view line, size_t) {
      const TextPart part{line};
      encode_all({&part, 1}, scratch, drafts_);
      ++lines;
    });
  } catch (const Error&) {
    return lines;
  }
  return 0;
}

void BatchEncoder::encode_all(Parts parts, TokenBatch& out, Drafts& drafts) {
  if (plain_) return encode_plainly(parts, out);
  const uint64_t late_before = fast_->late_special_matches();
  encode_fast(parts, false, out, drafts);
  // The queue mixes parts, so a token that is matched only there could be of any.
  if (fast_->late_special_matches() != late_before) encode_fast(parts, true, out, drafts);
}

void BatchEncoder::encode_fast(Parts parts, bool one_at_a_time, TokenBatch& out, Drafts& drafts) {
  out.clear();
  fast_->begin(drafts);
  for (size_t i = 0; i < parts.size(); ++i) {
    const uint64_t before = fast_->special_matches();
    fast_->add(parts[i].text, start_of(parts[i]));
    if (one_at_a_time) fast_->finish();
    note_matches(out, i, parts.size(), fast_->special_matches() - before);
  }
  fast_->finish();
}

void BatchEncoder::encode_plainly(Parts parts, TokenBatch& out) {
  out.clear();
  for (size_t i = 0; i < parts.size(); ++i) {
    const uint64_t before = plain_->special_matches();
    plain_->encode(parts[i].text, start_of(parts[i]), out.ids, &out.offsets);
    note_matches(out, i, parts.size(), plain_->special_matches() - before);
    out.ends.push_back(out.ids.size());
    out.characters.push_back(utf8::count(parts[i].text));
  }
}

}  // namespace tokmill
