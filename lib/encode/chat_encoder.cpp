#include "lib/encode/chat_encoder.hpp"

#include "formats/base/python_text.hpp"
#include "lib/corpus/json/json_faults.hpp"
#include "lib/tokenizer/chat/chat_renderer.hpp"
#include "lib/tokenizer/placing_encoder.hpp"

namespace tokmill {
namespace {

/// Transformers' rule: a token is trained if it overlaps the first span that ends after its start.
void append_mask(std::span<const Span> tokens, std::span<const Span> trained,
                 Buffer<uint8_t>& mask) {
  uint8_t* next = mask.room_for(tokens.size());
  auto span = trained.begin();
  for (const Span token : tokens) {
    while (span != trained.end() && token.begin >= span->end) ++span;
    *next = span != trained.end() && token.end > span->begin;
    ++next;
  }
  mask.set_end(next);
}

class ChatEncoder final : public IdSource {
 public:
  explicit ChatEncoder(const ChatEncoding& encoding)
      : encoding_(encoding),
        tokenizer_(*encoding.tokenizer),
        renderer_(*encoding.chat),
        matching_(tokenizer_, SpecialTokens::kMatch),
        is_special_(tokenizer_.vocabulary_size()) {
    for (const std::string& token : tokenizer_.special_tokens())
      is_special_[tokenizer_.find(token)] = true;
  }

  void encode(DocumentBatch& batch, TokenBatch& out) override {
    out.clear();
    out.special_matches.resize(batch.parts.size());
    for (size_t i = 0; i < batch.parts.size(); ++i) {
      try {
        if (!batch.parts[i].broken) encode_part(batch, i, out);
      } catch (const UsageError&) {
        throw;
      } catch (const Error& error) {
        batch.break_part(i, error.what());
      }
      out.mask.resize(out.ids.size());
      out.ends.push_back(out.ids.size());
    }
  }

 private:
  /// If it throws or drops the part, it has added only to the mask.
  void encode_part(DocumentBatch& batch, size_t index, TokenBatch& out) {
    const chat::ChatText text = renderer_.render(batch.parts[index].text);
    const bool is_repaired = !text.lone_surrogate.empty();
    if (is_repaired && !encoding_.repairs)
      throw Error("{}", json_faults::lone_surrogate(text.lone_surrogate));
    const size_t spelled = encode_text(text.rendered);

    const bool is_too_long = encoding_.max_length > 0 && tokens_.ids.size() > encoding_.max_length;
    if (is_too_long && encoding_.too_long == TooLong::kFail) {
      throw Error(
          "the conversation has {} tokens, and --max-length is {}; pass --too-long drop or "
          "truncate",
          tokens_.ids.size(), encoding_.max_length);
    }
    if (is_too_long && encoding_.too_long == TooLong::kDrop) {
      batch.parts[index].broken = true;
      ++out.chat.dropped_conversations;
      return;
    }
    const size_t length = is_too_long ? encoding_.max_length : tokens_.ids.size();
    const uint64_t trained = add_mask(text, length, out.mask);
    if (trained == 0) {
      throw Error("the conversation has no token to train on{}",
                  is_too_long ? " within --max-length; --on-error skip drops it"
                              : "; does it lack an assistant's message?");
    }
    out.ids.append({tokens_.ids.data(), length});
    out.special_matches[index] = spelled;
    out.chat.add({.trained_tokens = trained,
                  .truncated_conversations = is_too_long,
                  .omitted_messages = text.losses.omitted_messages,
                  .omitted_tools = text.losses.omits_tools,
                  .printed_lists = text.losses.prints_list});
    if (is_repaired) batch.add_fault(index, json_faults::lone_surrogate(text.lone_surrogate));
  }

  /// Of the first so many tokens. Returns how many are trained.
  uint64_t add_mask(const chat::ChatText& text, size_t length, Buffer<uint8_t>& mask) const {
    if (encoding_.chat->options().train_on == chat::TrainOn::kAll) {
      mask.set_end(std::fill_n(mask.room_for(length), length, 1));
    } else {
      append_mask({tokens_.spans.data(), length}, text.trained, mask);
    }
    return uint64_t(std::count(mask.end() - length, mask.end(), 1));
  }

  /// Sets `tokens_`, and returns how many special ones the record has spelled.
  size_t encode_text(chat::Rendered rendered) {
    tokens_.clear();
    matching_.encode(rendered.text, {0, uint32_t(rendered.text.size())}, tokens_);
    const size_t spelled = sort_special_tokens(rendered);
    if (spelled == 0 || encoding_.special_tokens == SpecialTokens::kMatch) return spelled;

    // All between the template's own is encoded anew, with none matched.
    if (!as_text_) as_text_.emplace(tokenizer_, SpecialTokens::kText);
    tokens_.clear();
    uint32_t done = 0;
    for (const auto& [id, span] : own_special_) {
      as_text_->encode(rendered.text, {done, std::max(done, span.begin)}, tokens_);
      tokens_.ids.push_back(id);
      tokens_.spans.push_back(span);
      done = span.end;
    }
    as_text_->encode(rendered.text, {done, uint32_t(rendered.text.size())}, tokens_);
    return 0;
  }

  /// Lists the template's own, and returns how many others there are.
  size_t sort_special_tokens(chat::Rendered rendered) {
    own_special_.clear();
    size_t spelled = 0;
    const jinja::Stretch* stretch = rendered.stretches.data();
    const jinja::Stretch* const end = stretch + rendered.stretches.size();
    for (size_t i = 0; i < tokens_.ids.size(); ++i) {
      const TokenId id = tokens_.ids[i];
      if (!is_special_[id]) continue;
      // A token may take in the whitespace around it, whoever wrote that.
      const std::string_view core = python::strip(slice(rendered.text, tokens_.spans[i]));
      if (id == tokenizer_.unknown_id() && core != tokenizer_.token(id)) continue;
      const auto begin = uint32_t(core.data() - rendered.text.data());
      while (stretch != end && stretch->end <= begin) ++stretch;
      const jinja::Stretch* within = stretch;
      while (within != end && within->origin.source == jinja::Origin::kTemplate &&
             within->end < begin + core.size())
        ++within;
      if (within == end || within->origin.source == jinja::Origin::kTemplate) {
        own_special_.emplace_back(id, tokens_.spans[i]);
        continue;
      }
      if (encoding_.special_tokens == SpecialTokens::kError)
        refuse_special_token(tokenizer_.token(id));
      ++spelled;
    }
    return spelled;
  }

  const ChatEncoding& encoding_;
  const Tokenizer& tokenizer_;
  chat::ChatRenderer renderer_;
  PlacingEncoder matching_;
  std::optional<PlacingEncoder> as_text_;
  std::vector<bool> is_special_;  // By id.
  PlacedTokens tokens_;
  std::vector<std::pair<TokenId, Span>> own_special_;
};

}  // namespace

std::unique_ptr<IdSource> chat_encoder(const ChatEncoding& encoding) {
  return std::make_unique<ChatEncoder>(encoding);
}

}  // namespace tokmill
