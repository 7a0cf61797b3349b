#include "lib/tokenizer/text_table.hpp"

#include <simdjson.h>

#include "formats/tokenizer/spelling.hpp"

namespace tokmill {
namespace {

/// Stands for the text before a token.
constexpr std::string_view kAnchor = "x";

template <typename... Steps>
bool is_step(std::span<const spec::Decoder> steps, size_t index) {
  return index < steps.size() && (std::holds_alternative<Steps>(steps[index]) || ...);
}

/// What the first `steps` make of a token that follows the anchor.
std::string decode_after_anchor(const Decoder& decoder, size_t steps, std::string_view token) {
  std::string text;
  decoder.decode({{kAnchor, token}}, 0, steps, text);
  return text.substr(kAnchor.size());
}

}  // namespace

std::optional<TextTable> TextTable::of(const Tokenizer& tokenizer) {
  const std::span<const spec::Decoder> steps = tokenizer.decoder().steps();
  size_t on_tokens = 0;
  while (is_step<spec::Replace, spec::MarkSpaces, spec::StripToken, spec::JoinWordPieces>(
      steps, on_tokens))
    ++on_tokens;
  const bool falls_back = is_step<spec::ByteFallback>(steps, on_tokens);
  const size_t joiner = on_tokens + falls_back;
  const bool joins = joiner == steps.size() || is_step<spec::FuseTokens>(steps, joiner) ||
                     (!falls_back && is_step<spec::JoinWithSpaces>(steps, joiner)) ||
                     is_step<spec::ByteAlphabet, spec::SentencePieceText>(steps, 0);
  if (!joins) return std::nullopt;

  TextTable table(tokenizer, std::min(joiner + 1, steps.size()));
  table.is_byte_level_ = is_step<spec::ByteAlphabet>(steps, 0);
  if (!table.learn_tokens(on_tokens, falls_back || is_step<spec::SentencePieceText>(steps, 0)))
    return std::nullopt;
  return table;
}

bool TextTable::learn_tokens(size_t steps_on_tokens, bool has_byte_tokens) {
  const Decoder& decoder = tokenizer_.decoder();
  for (const size_t steps : {steps_on_tokens, joining_steps_}) {
    std::string anchor;
    decoder.decode({&kAnchor, 1}, 0, steps, anchor);
    if (anchor != kAnchor) return false;
  }
  for (TokenId id = 0; id < tokenizer_.vocabulary_size(); ++id) {
    const std::string_view token = tokenizer_.token(id);
    if (token.empty() || is_byte_level_) {
      add(from_alphabet(token).value_or(std::string(token)), Kind::kBlank);
      continue;
    }
    const auto byte = has_byte_tokens
                          ? parse_byte_token(decode_after_anchor(decoder, steps_on_tokens, token))
                          : std::nullopt;
    if (byte) {
      add(bytes_of_value(*byte), Kind::kByte);
      continue;
    }
    const std::string text = decode_after_anchor(decoder, joining_steps_, token);
    if (!simdjson::validate_utf8(text)) return false;
    add(text, text.find_first_not_of(' ') == text.npos ? Kind::kBlank : Kind::kVisible);
  }
  return long_texts_.size() <= UINT32_MAX;
}

void TextTable::add(std::string_view text, Kind kind) {
  Entry entry{.size = uint8_t(std::min(text.size(), kMostInline + 1))};
  if (text.size() <= kMostInline) {
    text.copy(entry.bytes, text.size());
  } else {
    store(entry.bytes, LongText{uint32_t(long_texts_.size()), uint32_t(text.size())});
    long_texts_ += text;
  }
  entries_.push_back(entry);
  kinds_.push_back(kind);
}

/// Decodes the ids through the first with visible text, and returns how many those are.
size_t TextTable::decode_head(std::span<const int64_t> ids, std::string& out) const {
  std::vector<std::string_view> tokens;
  size_t count = 0;
  for (bool has_text = false; count < ids.size() && !has_text; ++count) {
    const std::string_view token = tokenizer_.token(TokenId(ids[count]));
    if (!token.empty()) tokens.push_back(token);
    has_text = kinds_[size_t(ids[count])] == Kind::kVisible;
  }
  tokenizer_.decoder().decode(tokens, 0, joining_steps_, out);
  return count;
}

/// False if a token without text stands between two bytes, whose character it may part.
bool TextTable::append_texts(std::span<const int64_t> ids, std::string& out) const {
  constexpr size_t kAtOnce = 512;
  char gathered[kAtOnce * kMostInline + sizeof(Entry)];
  const Entry* entries = entries_.data();
  for (size_t first = 0; first < ids.size(); first += kAtOnce) {
    char* to = gathered;
    for (size_t i = first; i < std::min(first + kAtOnce, ids.size()); ++i) {
      const Entry& entry = entries[ids[i]];
      if (entry.size > 0 && entry.size <= kMostInline) [[likely]] {
        store(to, entry);
        to += entry.size;
      } else if (entry.size > 0) {
        const auto [offset, size] = load<LongText>(entry.bytes);
        out.append(gathered, to).append(long_texts_, offset, size);
        to = gathered;
      } else if (i > 0 && i + 1 < ids.size() && kinds_[size_t(ids[i - 1])] == Kind::kByte) {
        return false;
      }
    }
    out.append(gathered, to);
  }
  return true;
}

bool TextTable::decode(std::span<const int64_t> ids, std::string& out) const {
  const size_t start = out.size();
  const size_t head = is_byte_level_ ? 0 : decode_head(ids, out);
  const bool is_text = append_texts(ids.subspan(head), out) &&
                       simdjson::validate_utf8(std::string_view(out).substr(start));
  if (!is_text) {
    out.resize(start);
    return false;
  }
  const Decoder& decoder = tokenizer_.decoder();
  if (joining_steps_ < decoder.steps().size()) {
    const std::string joined = out.substr(start);
    out.resize(start);
    decoder.decode({{std::string_view(joined)}}, joining_steps_, decoder.steps().size(), out);
  }
  tokenizer_.denormalize(out, start);
  return true;
}

}  // namespace tokmill
