#include "lib/learn/vocab.hpp"

#include <atomic>

#include "formats/base/python_text.hpp"
#include "formats/tokenizer/dictionary.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/encode/token_batch.hpp"
#include "lib/encode/token_counts.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {
namespace {

using Order = WordTable::Order;

class CountLines final : public WordSource {
 public:
  void count(DocumentBatch& batch, WordCounter::Tally& tally) override {
    for (size_t i = 0; i < batch.parts.size(); ++i) {
      const std::string_view text = batch.parts[i].text;
      const auto line = Dictionary::Line::parse(text);
      if (line && line->count >= 0 && python::is_word(line->word)) {
        tally.add(line->word, uint64_t(line->count));
      } else if (!text.empty()) {
        batch.break_part(i, "not a word, a space and a count: " + quote(text));
      }
    }
  }
};

/// Each token as one word: whitespace in it is spelled as byte tokens are.
std::vector<std::string> spell_tokens(const Tokenizer& tokenizer) {
  std::vector<std::string> words(tokenizer.vocabulary_size());
  for (TokenId id = 0; id < words.size(); ++id) {
    utf8::for_each(tokenizer.token(id), [&](char32_t c, std::string_view bytes) {
      if (!python::is_space(c)) words[id] += bytes;
      for (const char byte : python::is_space(c) ? bytes : "")
        words[id] += byte_token(uint8_t(byte));
    });
  }
  return words;
}

class TokenWords final : public WordSource {
 public:
  struct Totals {
    std::atomic<uint64_t> tokens = 0;
    std::atomic<uint64_t> unknown = 0;
  };

  TokenWords(const Tokenizer& tokenizer, std::span<const std::string> spellings, Totals& totals)
      : encoder_(tokenizer, SpecialTokens::kMatch, false),
        spellings_(spellings),
        counts_(spellings.size()),
        unknown_(tokenizer.unknown_id()),
        totals_(totals) {}

  void count(DocumentBatch& batch, WordCounter::Tally& tally) override {
    encoder_.encode(batch, tokens_);
    for (const TokenId id : tokens_.ids) ++counts_[id];
    totals_.tokens += tokens_.ids.size();
    if (unknown_ != kNoToken) totals_.unknown += counts_[unknown_];
    for (const TokenId id : tokens_.ids) {
      if (counts_[id] > 0) tally.add(spellings_[id], std::exchange(counts_[id], 0));
    }
  }
  Cutter* cutter() override { return encoder_.cutter(); }

 private:
  BatchEncoder encoder_;
  std::span<const std::string> spellings_;
  TokenBatch tokens_;
  std::vector<uint64_t> counts_;
  TokenId unknown_;
  Totals& totals_;
};

/// Without a `tokenizer`, words are what whitespace parts.
CorpusCounts count_words(const VocabOptions& options, const Tokenizer* tokenizer, CorpusPass pass,
                         WordCounter& counter) {
  if (options.from_counts) {
    InputOptions lines = pass.options;
    lines.python_lines = true;  // The first word may start with a byte order mark.
    return count_corpus(std::make_unique<CountLines>, {lines, pass.inputs, pass.run, pass.errors},
                        counter);
  }
  if (tokenizer == nullptr) return count_corpus(plain_words, pass, counter);
  const std::vector<std::string> spellings = spell_tokens(*tokenizer);
  TokenWords::Totals totals;
  CorpusCounts counts = count_corpus(
      [&] { return std::make_unique<TokenWords>(*tokenizer, spellings, totals); }, pass, counter);
  const std::string many = describe_many_unknown(totals.unknown, totals.tokens);
  if (!many.empty()) pass.run.warn(many);
  return counts;
}

}  // namespace

VocabResult write_vocab(const VocabOptions& options, const RunOptions& all_threads,
                        const Print& print) {
  InputOptions reading = options.common.input;
  if (options.from_counts) {
    if (!options.tokenizer.name.empty())
      throw UsageError("--from-counts reads no text, so -t does not apply");
    reading.format = InputFormat::kText;
    reading.unit = DocumentUnit::kLine;
  }
  if (options.tokenizer.name.empty() && !options.tokenizer.pattern.empty())
    throw UsageError("--pattern is for the tokenizer of -t");
  WordRules rules(options.lowercase, options.rules);
  std::vector<Input> inputs = list_inputs(reading, all_threads);
  std::optional<TokenizerSource> source;
  if (!options.tokenizer.name.empty()) source.emplace(options.tokenizer, all_threads);
  std::vector<std::string> also_read = source ? source->all_paths() : std::vector<std::string>();
  also_read.push_back(reading.files_from);
  TextOutput output(options.common.output, inputs, also_read, print, all_threads);
  const MemoryBudget budget = options.common.memory.beside(options.common.output);
  const RunOptions run = within_budget(all_threads, budget);

  WordCounter counter(budget, run.threads);
  const Tokenizer* tokenizer = source ? &source->tokenizer() : nullptr;
  VocabResult result{
      count_words(options, tokenizer, {reading, inputs, run, output.errors()}, counter)};
  // The rules see each distinct word once, however often it occurs.
  WordCounter rewritten(budget.part(4), 1);
  if (!rules.empty()) {
    WordCounter::Tally& tally = rewritten.add_tally();
    counter.drain(Order::kAny, 1, [&](WordTable::Entry entry) {
      if (const auto word = rules.apply(entry.word)) tally.add(*word, entry.value);
    });
  }
  for (const std::string& pattern : rules.idle_patterns())
    run.warn(fmt::format("the pattern {} applied to no word; it has to match a whole one",
                         quote(pattern)));

  const Dictionary specials({});
  (rules.empty() ? counter : rewritten)
      .drain(Order::kByValue, options.min_count, [&](WordTable::Entry entry) {
        if (result.entries == options.max_size) return;
        Dictionary::Line{entry.word, int64_t(entry.value), specials.is_special(entry.word)}
            .append_to(output.text());
        ++result.entries;
        result.words = std::min<uint64_t>(result.words + entry.value, INT64_MAX);
      });
  output.publish(result.corpus, options.common.force);
  return result;
}

}  // namespace tokmill
