#include "lib/compat/fairseq/symbols.hpp"

#include "formats/base/python_text.hpp"

namespace tokmill {
namespace {

class SymbolSource final : public WordSource {
 public:
  explicit SymbolSource(const Symbols& symbols) : reader_(symbols) {}

  void count(DocumentBatch& batch, WordCounter::Tally& tally) override {
    reader_.read(batch);
    tally.count(reader_.words);
  }

 private:
  Symbols::Reader reader_;
};

}  // namespace

Symbols::Symbols(const Tokenizer& tokenizer, Spelling spelling)
    : tokenizer_(&tokenizer), by_id_(tokenizer.vocabulary_size()) {
  if (spelling == Spelling::kIds) {
    for (TokenId id = 0; id < by_id_.size(); ++id) numerals_.push_back(std::to_string(id));
    by_id_.assign(numerals_.begin(), numerals_.end());
    return;
  }
  spelled_unknown_ = tokenizer.spelled_unknown();
  for (TokenId id = 0; id < by_id_.size(); ++id) {
    if (python::is_word(tokenizer.token(id)) && id != spelled_unknown_)
      by_id_[id] = tokenizer.token(id);
  }
}

Symbols::Reader::Reader(const Symbols& symbols) : symbols_(symbols) {
  if (symbols.tokenizer_ == nullptr) return;
  encoder_.emplace(*symbols.tokenizer_, SpecialTokens::kText, false);
  plain_.emplace(*symbols.tokenizer_, SpecialTokens::kText);
}

void Symbols::Reader::read(DocumentBatch& batch) {
  words.clear();
  ends.clear();
  if (!encoder_) {
    for (const TextPart& part : batch.parts) {
      python::append_words(part.text, words);
      ends.push_back(words.size());
    }
    return;
  }
  unknowns_.clear();
  for (TextPart& part : batch.parts) part.text = python::strip(part.text);
  encoder_->encode(batch, tokens_);
  for (size_t i = 0, begin = 0; i < batch.parts.size(); begin = tokens_.ends[i++]) {
    add_tokens(batch.parts[i].text, {tokens_.ids.data() + begin, tokens_.ends[i] - begin});
    ends.push_back(words.size());
  }
}

void Symbols::Reader::add_tokens(std::string_view text, std::span<const TokenId> ids) {
  size_t unknowns_seen = 0;
  for (const TokenId id : ids) {
    if (!symbols_.by_id_[id].empty()) [[likely]] {
      words.push_back(symbols_.by_id_[id]);
      continue;
    }
    std::string_view piece = symbols_.tokenizer_->token(id);
    if (id == symbols_.spelled_unknown_) {
      if (unknowns_seen == 0) unknowns_.push_back(plain_->spell_unknowns(text));
      piece = unknowns_.back().at(unknowns_seen++);
    }
    python::for_each_word(piece, [&](std::string_view word) { words.push_back(word); });
  }
}

std::unique_ptr<WordSource> Symbols::make_source() const {
  if (tokenizer_ == nullptr) return plain_words();
  return std::make_unique<SymbolSource>(*this);
}

}  // namespace tokmill
