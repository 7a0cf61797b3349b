#include "lib/pipeline/symbols.hpp"

#include <list>
#include <mutex>

#include "formats/base/python_text.hpp"

namespace tokmill {
namespace {

class Counter final : public CorpusWorker {
 public:
  Counter(const Symbols& symbols, WordTable& table) : reader_(symbols), table_(table) {}

  Cutter* cutter() override { return nullptr; }
  void process(DocumentBatch& batch, BatchResult& /*result*/) override {
    reader_.read(batch);
    table_.count(reader_.words);
  }

 private:
  Symbols::Reader reader_;
  WordTable& table_;
};

/// Sums do not depend on order.
struct NoResult final : BatchResult {
  void commit(const DocumentBatch& /*batch*/) override {}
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
    python::for_each_word(tokenizer.token(id), [&](std::string_view word) {
      if (word == tokenizer.token(id) && id != spelled_unknown_) by_id_[id] = word;
    });
  }
}

Symbols::Reader::Reader(const Symbols& symbols)
    : symbols_(symbols),
      resolver_(symbols.tokenizer_ != nullptr ? symbols.tokenizer_->running_unigram() : nullptr) {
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
  float running_score = 0;
  resolver_.resolve(tokens_.ids, tokens_.ends, running_score);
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

WordTable count_symbols(const Symbols& symbols, const InputOptions& options,
                        std::span<const Input> inputs, const RunOptions& run) {
  std::list<WordTable> tables;
  std::mutex mutex;
  const auto make_worker = [&] {
    const std::lock_guard lock(mutex);
    return std::make_unique<Counter>(symbols, tables.emplace_back());
  };
  run_corpus_job({make_worker, std::make_unique<NoResult>}, options, inputs, run);
  for (; tables.size() > 1; tables.pop_back()) tables.front().add(tables.back());
  return std::move(tables.front());
}

}  // namespace tokmill
