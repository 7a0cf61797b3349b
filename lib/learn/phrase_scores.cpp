#include "lib/train/phrases.hpp"

#include <bit>
#include <cmath>

#include "formats/base/python_text.hpp"

namespace tokmill {
namespace {

struct Totals {
  uint64_t words;
  uint64_t distinct = 0;  // Words and pairs together.
};

/// Each step rounds as gensim's does.
double score_of(uint64_t pair, uint64_t first, uint64_t last, Totals totals,
                const PhraseSettings& settings) {
  if (settings.scoring == PhraseSettings::Scoring::kDefault) {
    const auto product = double(static_cast<__uint128_t>(first) * last);
    return double(pair - settings.min_count) / product * double(totals.distinct);
  }
  const auto share = [&](uint64_t count) { return double(count) / double(totals.words); };
  return std::log(share(pair) / (share(first) * share(last))) / -std::log(share(pair));
}

// Scores as whole numbers in the same order, which a WordCounter can sort.
constexpr uint64_t kSign = uint64_t{1} << 63;

uint64_t to_value(double score) {
  const auto bits = std::bit_cast<uint64_t>(score);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

double to_score(uint64_t value) {
  return std::bit_cast<double>((value & kSign) != 0 ? value ^ kSign : ~value);
}

}  // namespace

void PairCounter::add(std::span<const std::string_view> words, WordCounter::Tally& tally) {
  size_t size = open_.size();
  for (const std::string_view word : words) size += 1 + word.size();
  text_.resize(std::max(text_.size(), size));
  char* end = text_.data() + open_.copy(text_.data(), open_.size());
  const char* start = open_.empty() ? nullptr : text_.data();
  keys_.clear();
  for (const std::string_view word : words) {
    *end++ = ' ';
    const char* begin = std::exchange(end, end + word.copy(end, word.size()));
    if (!settings_.connectors.empty() && settings_.connectors.contains(word)) continue;
    keys_.push_back(word);
    if (start != nullptr) keys_.emplace_back(start, size_t(end - start));
    start = begin;
  }
  tally.count(keys_);
  if (start != nullptr) open_.assign(start, size_t(end - start));
}

void find_phrases(WordCounter& counter, uint64_t words, const PhraseSettings& settings,
                  const MemoryBudget& spare,
                  const std::function<void(std::string_view phrase, double score)>& visit) {
  using Order = WordTable::Order;
  // A pair is scored in two steps, each of which looks up one of its words. A word sorts just
  // before the keys that start with it and a space, so no step needs all the words in memory.
  Totals totals{words};
  WordCounter by_first(spare.part(2), 1);
  WordCounter::Tally& firsts = by_first.add_tally();
  // Controls may be part of words, so the space that follows a word is part of its key.
  std::string key;
  counter.drain(Order::kAny, 1, [&](WordTable::Entry entry) {
    ++totals.distinct;
    if (entry.value < settings.min_count) return;
    key = entry.word;
    if (key.find(' ') == key.npos) key += ' ';
    firsts.add(key, entry.value);
  });

  WordCounter by_last(spare.part(2), 1);
  WordCounter::Tally& lasts = by_last.add_tally();
  uint64_t word_count = 0;
  by_first.drain(Order::kByBytes, 1, [&](WordTable::Entry entry) {
    if (entry.word.ends_with(' ')) return lasts.add(entry.word, word_count = entry.value);
    key.assign(entry.word.substr(entry.word.rfind(' ') + 1)) += ' ';
    append_value(key, word_count);
    lasts.add(key.append(entry.word), entry.value);
  });

  WordCounter by_score = WordCounter::sorter(spare.part(2));
  WordCounter::Tally& scored = by_score.add_tally();
  by_last.drain(Order::kByBytes, 1, [&](WordTable::Entry entry) {
    const std::string_view rest = entry.word.substr(entry.word.find(' ') + 1);
    if (rest.empty()) {
      word_count = entry.value;
      return;
    }
    const double score =
        score_of(entry.value, load<uint64_t>(rest.data()), word_count, totals, settings);
    if (score > settings.threshold) scored.add(rest.substr(sizeof(uint64_t)), to_value(score));
  });
  by_score.drain(Order::kByValue, 1, [&](WordTable::Entry entry) {
    visit(replace_all(entry.word, " ", "_"), to_score(entry.value));
  });
}

uint64_t join_phrases(std::string_view sentence, const WordTable& phrases,
                      const PhraseSettings& settings, std::string& out) {
  const size_t empty_size = out.size();
  uint64_t joined = 0;
  size_t start = out.npos;  // Of the word that may begin a phrase.
  std::string pair;
  python::for_each_word(sentence, [&](std::string_view word) {
    if (out.size() > empty_size) out += ' ';
    out += word;
    if (settings.connectors.contains(word)) return;
    if (start != out.npos) {
      pair.assign(out, start);
      std::replace(pair.begin(), pair.end(), ' ', '_');
      if (phrases.find(pair)) {
        out.replace(std::exchange(start, out.npos), pair.size(), pair);
        ++joined;
        return;
      }
    }
    start = out.size() - word.size();
  });
  return joined;
}

}  // namespace tokmill
