#include "lib/pipeline/token_batch.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {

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
  out.ids.recycle();
  out.ends.clear();
  out.offsets.recycle();
  out.characters.clear();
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

void BatchEncoder::encode(DocumentBatch& batch, TokenBatch& out) {
  try {
    return encode_all(batch.parts, out);
  } catch (const Error&) {
    // The queue mixes documents, so the culprits are found by trying each alone.
    for (size_t i = 0; i < batch.parts.size(); ++i) {
      TextPart& part = batch.parts[i];
      try {
        encode_all({&part, 1}, out);
      } catch (const Error& error) {
        batch.faults.push_back({i, part.line, error.what()});
        part.text = {};
        part.broken = true;
      }
    }
  }
  std::stable_sort(batch.faults.begin(), batch.faults.end(),
                   [](auto& a, auto& b) { return a.part < b.part; });
  encode_all(batch.parts, out);
}

}  // namespace tokmill
