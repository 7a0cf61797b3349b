#include "formats/tokenizer/known_encodings.hpp"

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "formats/tokenizer/patterns.hpp"

namespace tokmill {
namespace {

/// Special tokens of the form <|NAME|>, each with the id after the one before.
class Series {
 public:
  Series& from(TokenId id) {
    next_ = id;
    return *this;
  }
  /// With spaces between them.
  Series& named(std::string_view names) {
    python::for_each_word(names, [&](std::string_view name) { add(name); });
    return *this;
  }
  /// KINDreserved_special_token_FIRST, and so on through LAST.
  Series& reserved(std::string_view kind, int first, int last) {
    for (int i = first; i <= last; ++i) add(fmt::format("{}reserved_special_token_{}", kind, i));
    return *this;
  }
  std::vector<spec::AddedToken> tokens() { return std::move(tokens_); }

 private:
  void add(std::string_view name) {
    tokens_.push_back({.content = fmt::format("<|{}|>", name), .id = next_++, .special = true});
  }

  TokenId next_ = 0;
  std::vector<spec::AddedToken> tokens_;
};

// The names are those of tiktoken 0.14.0, and for Llama those of llama-models 0.3.0.

KnownEncoding r50k() {
  return {patterns::kR50k, "<|endoftext|>", Series().from(50256).named("endoftext").tokens()};
}

KnownEncoding cl100k() {
  Series series;
  series.from(100257).named("endoftext fim_prefix fim_middle fim_suffix");
  series.from(100276).named("endofprompt");
  return {patterns::kCl100k, "<|endoftext|>", series.tokens()};
}

KnownEncoding o200k() {
  Series series;
  series.from(199999).named("endoftext");
  series.from(200018).named("endofprompt");
  return {patterns::kO200k, "<|endoftext|>", series.tokens()};
}

/// The later ids depend on how many languages a model knows, which the file does not say.
KnownEncoding whisper() {
  return {patterns::kGpt2, "<|endoftext|>",
          Series().from(50257).named("endoftext startoftranscript").tokens()};
}

KnownEncoding llama3() {
  Series series;
  series.from(128000).named("begin_of_text end_of_text").reserved("", 0, 1);
  series.named("finetune_right_pad_id step_id start_header_id end_header_id eom_id eot_id");
  series.named("python_tag image").reserved("", 2, 245);
  return {patterns::kLlama3, "<|end_of_text|>", series.tokens()};
}

KnownEncoding llama4() {
  Series series;
  series.from(200000).named("begin_of_text end_of_text fim_prefix fim_middle fim_suffix");
  series.named("header_start header_end eom eot step").reserved("text_post_train_", 0, 5);
  series.named("python_start python_end finetune_right_pad").reserved("text_post_train_", 8, 68);
  series.named("image_start image_end").reserved("vision_", 0, 1);
  series.named("tile_x_separator tile_y_separator").reserved("vision_", 2, 5);
  series.named("image").reserved("vision_", 6, 6).named("patch").reserved("vision_", 7, 1047);
  series.reserved("reasoning_", 0, 7).named("reasoning_thinking_start reasoning_thinking_end");
  series.reserved("", 0, 903);
  return {patterns::kO200k, "<|end_of_text|>", series.tokens()};
}

}  // namespace

std::optional<KnownEncoding> recognise_encoding(uint64_t digest) {
  switch (digest) {
    case 0x2050188AB75C2F81:
    case 0x34DB5FD43F316CAF: return r50k();  // And p50k.
    case 0x235E11C8236ADE48: return cl100k();
    case 0x1CBFC6DFEF59CD9F: return o200k();
    case 0xDCAC68C61D2E993B: return whisper();
    case 0x0FCF1FC59D821E2C: return llama3();
    case 0xDB5A4E70E0418710: return llama4();
    default: return std::nullopt;
  }
}

std::vector<std::string> early_tekken_tokens() {
  std::vector<std::string> tokens;
  python::for_each_word(
      "<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS] [TOOL_RESULTS] "
      "[/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE] [SUFFIX] "
      "[SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]",
      [&](std::string_view token) { tokens.emplace_back(token); });
  return tokens;
}

}  // namespace tokmill
