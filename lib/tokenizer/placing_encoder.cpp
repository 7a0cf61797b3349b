#include "lib/tokenizer/placing_encoder.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {

PlacingEncoder::PlacingEncoder(const Tokenizer& tokenizer, SpecialTokens special)
    : tokenizer_(tokenizer) {
  const std::optional<Yield> yield = OffsetFinder::needs(tokenizer);
  if (!yield) {
    plain_.emplace(tokenizer, special);
    return;
  }
  fast_.emplace(tokenizer, special, *yield);
  finder_.emplace(tokenizer, special);
  if (yield == Yield::kIds) sizes_ = tokenizer.adjoining_sizes();
}

void PlacingEncoder::encode(std::string_view text, Span part, PlacedTokens& out) {
  assert(out.ids.size() == out.spans.size());
  const std::string_view own = slice(text, part);
  const Start start = part.begin == 0 ? Start::kDocument : Start::kSegment;
  offsets_.recycle();
  if (plain_) {
    plain_->encode(own, start, out.ids, &offsets_);
    return place_by_offsets(text, part, out);
  }
  resolver_.take_back(drafts_, values_);
  fast_->begin(drafts_);
  fast_->add(own, start);
  fast_->finish();
  resolver_.resolve(drafts_, 0, values_, ends_);
  if (place_by_lengths(text, part, out)) return;
  found_.recycle();
  finder_->find(own, start, values_, found_, offsets_);
  out.ids.append(found_);
  place_by_offsets(text, part, out);
}

bool PlacingEncoder::place_by_lengths(std::string_view text, Span part, PlacedTokens& out) {
  if (sizes_.empty()) return false;
  const std::string_view own = slice(text, part);
  if (tokenizer_.normalizer().apply({own}, Start::kDocument, normalized_).bytes != own)
    return false;
  Span* span = out.spans.room_for(values_.size());
  uint32_t at = part.begin;
  for (const TokenId id : values_) {
    *span = {at, at + sizes_[id]};
    at = span->end;
    ++span;
  }
  if (at != part.end) return false;  // An added token has taken in whitespace.
  out.spans.set_end(span);
  out.ids.append(values_);
  return true;
}

void PlacingEncoder::place_by_offsets(std::string_view text, Span part, PlacedTokens& out) {
  starts_.recycle();
  uint32_t* next = starts_.room_for(part.size() + 1);
  for (uint32_t at = part.begin; at < part.end; ++at) {
    *next = at;
    next += !utf8::is_continuation(text[at]);
  }
  *next = part.end;
  starts_.set_end(next + 1);
  const auto byte_of = [&](size_t character) {
    return starts_[std::min(character, starts_.size() - 1)];
  };
  for (const Offsets& offsets : offsets_) {
    const Span span = out.spans.empty() ? offsets.if_first : offsets.span;
    out.spans.push_back({byte_of(span.begin), byte_of(std::max(span.begin, span.end))});
  }
}

}  // namespace tokmill
