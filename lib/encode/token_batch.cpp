#include "lib/pipeline/token_batch.hpp"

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

}  // namespace

void TokenBatch::clear() {
  ids.recycle();
  ends.clear();
  special_matches = unknown_words = 0;
  offsets.recycle();
  characters.clear();
}

std::unique_ptr<IdSource> ids_by_text(
    std::function<void(std::string_view, Buffer<TokenId>&)> encode) {
  return std::make_unique<TextByText>(std::move(encode));
}

BatchEncoder::BatchEncoder(const Tokenizer& tokenizer, SpecialTokens special, bool with_offsets)
    : seams_(tokenizer), cuts_(!with_offsets || tokenizer.can_cut_with_offsets()) {
  if (with_offsets) {
    plain_.emplace(tokenizer, special);
  } else {
    fast_.emplace(tokenizer, special);
  }
}

void BatchEncoder::encode_all(std::span<const TextPart> parts, TokenBatch& out) {
  const auto start_of = [](const TextPart& part) {
    return part.continues ? Start::kContinued : Start::kDocument;
  };
  const auto matches = [&] { return fast_ ? fast_->special_matches() : plain_->special_matches(); };
  const uint64_t matches_before = matches();
  out.clear();
  if (fast_) {
    fast_->begin(out.ids, out.ends);
    for (const TextPart& part : parts) fast_->add(part.text, start_of(part));
    fast_->finish();
  } else {
    for (const TextPart& part : parts) {
      plain_->encode(part.text, start_of(part), out.ids, &out.offsets);
      out.ends.push_back(out.ids.size());
      out.characters.push_back(utf8::count(part.text));
    }
  }
  out.special_matches = matches() - matches_before;
}

/// How many lines come before the first that fails by itself, or 0 if none does.
uint32_t BatchEncoder::sound_lines(std::string_view text, TokenBatch& scratch) {
  uint32_t lines = 0;
  try {
    for_each_line(text, [&](std::string_view line, size_t) {
      const TextPart part{line};
      encode_all({&part, 1}, scratch);
      ++lines;
    });
  } catch (const Error&) {
    return lines;
  }
  return 0;
}

void BatchEncoder::encode(DocumentBatch& batch, TokenBatch& out) {
  try {
    return encode_all(batch.parts, out);
  } catch (const Error&) {
    // The queue mixes documents, so the culprits are found by trying each alone.
    for (size_t i = 0; i < batch.parts.size(); ++i) {
      try {
        encode_all({&batch.parts[i], 1}, out);
      } catch (const Error& error) {
        batch.break_part(
            i, error.what(),
            batch.format == InputFormat::kText ? sound_lines(batch.parts[i].text, out) : 0);
      }
    }
  }
  encode_all(batch.parts, out);
}

}  // namespace tokmill
