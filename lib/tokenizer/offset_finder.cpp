#include "lib/tokenizer/offset_finder.hpp"

#include "formats/base/utf8.hpp"

namespace tokmill {

std::optional<Yield> OffsetFinder::needs(const Tokenizer& tokenizer) {
  if (tokenizer.word_scan() != nullptr) {
    const bool has_own_spans =
        tokenizer.running_unigram() == nullptr && !tokenizer.sequence_template().trim_offsets;
    return has_own_spans ? std::optional(Yield::kWordSpans) : std::nullopt;
  }
  const Vocabulary& vocabulary = tokenizer.model_vocabulary();
  const bool has_lengths = tokenizer.takes_raw_bytes() && vocabulary.ids_are_unique() &&
                           vocabulary.longest_token() <= TokenLength::kLongest;
  return has_lengths ? std::optional(Yield::kIds) : std::nullopt;
}

OffsetFinder::OffsetFinder(const Tokenizer& tokenizer, SpecialTokens special)
    : tokenizer_(tokenizer),
      rules_(tokenizer.sequence_template()),
      stages_(tokenizer, special),
      plain_(tokenizer, special) {
  assert(needs(tokenizer));
  if (needs(tokenizer) == Yield::kIds) lengths_ = tokenizer.token_lengths();
}

/// An added token may begin within the whitespace that the one before has stripped.
Span OffsetFinder::Walk::pass(std::string_view part) {
  if (part.data() < at) characters -= uint32_t(utf8::count({part.data(), at}));
  if (part.data() > at) characters += uint32_t(utf8::count({at, part.data()}));
  const uint32_t begin = characters;
  characters += uint32_t(utf8::count(part));
  at = part.data() + part.size();
  return {begin, characters};
}

void OffsetFinder::find(std::string_view text, Start start, std::span<const TokenId> values,
                        Buffer<TokenId>& ids, Buffer<Offsets>& offsets) {
  assert(ids.size() == offsets.size());
  const size_t first = ids.size();
  Walk walk{start, values, ids, offsets, text.data()};
  bool lags = false;
  const auto on_text = [&](Text segment, Start segment_start) {
    if (!lengths_.empty()) return take_segment(walk, segment.bytes, segment_start);
    if (lags) return;
    const bool is_read = word_spans::read(walk.values, walk.pass(segment.bytes), ids, offsets);
    lags = !is_read;
  };
  const auto on_token = [&](const spec::AddedToken&, Text matched) {
    if (!lags) take_token(walk, walk.pass(matched.bytes), matched.bytes);
  };
  stages_.split_raw({text}, start, on_text, on_token);
  assert(lags || walk.values.empty());
  if (!lags) return;
  ids.resize(first);
  offsets.resize(first);
  plain_.encode(text, start, ids, &offsets);
}

void OffsetFinder::take_token(Walk& walk, Span span, std::string_view matched) const {
  walk.ids.push_back(walk.values.front());
  walk.offsets.push_back(offsets_of(span, matched, rules_, walk.start));
  walk.values = walk.values.subspan(1);
}

/// Origins are slow, so they are followed only if the stages turn out to change the text.
void OffsetFinder::take_segment(Walk& walk, std::string_view segment, Start start) {
  const size_t steps = tokenizer_.pre_tokenizer().steps_before_scan();
  bool is_unchanged = false;
  const auto compare = [&](const Pieces& pieces) {
    is_unchanged = pieces.text.bytes.data() == segment.data() && pieces.spans.size() == 1 &&
                   pieces.spans[0].size() == segment.size();
  };
  stages_.prepare({segment}, start, steps, compare, [](const spec::AddedToken&, Text) {});
  if (is_unchanged) return take_unchanged(walk, segment);

  const uint32_t before = walk.pass(segment).begin;
  const auto on_pieces = [&](const Pieces& pieces) {
    for (const Span span : pieces.spans) take_changed(walk, pieces.text.part(span), before);
  };
  const auto on_token = [&](const spec::AddedToken&, Text matched) {
    const Span span = origin_of(matched, {0, uint32_t(matched.bytes.size())});
    take_token(walk, {before + span.begin, before + span.end}, matched.bytes);
  };
  stages_.prepare(stages_.with_origins(segment), start, steps, on_pieces, on_token);
}

inline Offsets OffsetFinder::offsets_for(Span span, TokenLength length, Start start) const {
  if (!rules_.trim_offsets) return {span, span};
  return trimmed(span, {length.leading_spaces, length.trailing_spaces}, rules_, start);
}

void OffsetFinder::take_unchanged(Walk& walk, std::string_view text) const {
  uint32_t characters = walk.pass(text.substr(0, 0)).begin;
  const TokenId* id = walk.values.data();
  Offsets* out = walk.offsets.room_for(walk.values.size());
  for (size_t at = 0; at < text.size(); ++id, ++out) {
    const TokenLength length = lengths_[*id];
    const uint32_t begin = characters - utf8::is_continuation(text[at]);
    characters += length.characters;
    at += length.bytes;
    *out = offsets_for({begin, characters}, length, walk.start);
  }
  const auto count = size_t(id - walk.values.data());
  walk.offsets.set_end(out);
  walk.ids.append(walk.values.first(count));
  walk.values = walk.values.subspan(count);
  walk.at = text.data() + text.size();
  walk.characters = characters;
}

void OffsetFinder::take_changed(Walk& walk, Text text, uint32_t characters_before) const {
  for (uint32_t at = 0; at < text.bytes.size();) {
    const TokenId id = walk.values.front();
    const TokenLength length = lengths_[id];
    const auto [begin, end] = origin_of(text, {at, at + length.bytes});
    const Span span{characters_before + begin, characters_before + end};
    walk.ids.push_back(id);
    walk.offsets.push_back(offsets_for(span, length, walk.start));
    walk.values = walk.values.subspan(1);
    at += length.bytes;
  }
}

}  // namespace tokmill
