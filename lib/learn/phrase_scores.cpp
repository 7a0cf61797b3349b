#include "lib/learn/phrase_scores.hpp"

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

// A pair's score needs the counts of its first and last words, and the words need not fit in
// memory. So the pairs are sorted twice, each time to lie just behind one of those words. With _
// for a space, the keys are:
//
//                a word       a pair
//     counted    new          new_york
//     by first   new_         new_york
//     by last    york_        york_ | the count of "new", in 8 bytes | new_york
//
// The value is always the word's or the pair's own count. A word's key ends in a space because
// words may hold control characters, which would otherwise sort between it and its pairs.

using Order = WordTable::Order;

/// Leaves out what is too rare, and returns how many words and pairs there were.
uint64_t key_by_first(WordCounter& counted, uint64_t min_count, WordCounter::Tally& out) {
  uint64_t distinct = 0;
  std::string key;
  counted.drain(Order::kAny, 1, [&](WordTable::Entry entry) {
    ++distinct;
    if (entry.value < min_count) return;
    key = entry.word;
    const bool is_word = key.find(' ') == key.npos;
    if (is_word) key += ' ';
    out.add(key, entry.value);
  });
  return distinct;
}

void key_by_last(WordCounter& by_first, WordCounter::Tally& out) {
  uint64_t first_count = 0;
  std::string key;
  by_first.drain(Order::kByBytes, 1, [&](WordTable::Entry entry) {
    const bool is_word = entry.word.ends_with(' ');
    if (is_word) {
      first_count = entry.value;
      out.add(entry.word, entry.value);
      return;
    }
    key = entry.word.substr(entry.word.rfind(' ') + 1);
    key += ' ';
    append_value(key, first_count);
    key += entry.word;
    out.add(key, entry.value);
  });
}

/// Adds the pairs that pass the threshold, with their scores as values.
void score_pairs(WordCounter& by_last, Totals totals, const PhraseSettings& settings,
                 WordCounter::Tally& out) {
  uint64_t last_count = 0;
  by_last.drain(Order::kByBytes, 1, [&](WordTable::Entry entry) {
    const std::string_view after_word = entry.word.substr(entry.word.find(' ') + 1);
    if (after_word.empty()) {
      last_count = entry.value;
      return;
    }
    const auto first_count = load<uint64_t>(after_word.data());
    const std::string_view pair = after_word.substr(sizeof(first_count));
    const double score = score_of(entry.value, first_count, last_count, totals, settings);
    if (score > settings.threshold) out.add(pair, to_value(score));
  });
}

}  // namespace

/// The words are laid out again with single spaces, so that each pair is a view of that text.
void PairCounter::add(std::span<const std::string_view> words, WordCounter::Tally& tally) {
  size_t size = open_.size();
  for (const std::string_view word : words) size += 1 + word.size();
  text_.resize(std::max(text_.size(), size));
  char* end = std::copy(open_.begin(), open_.end(), text_.data());
  const char* pair_start = open_.empty() ? nullptr : text_.data();
  keys_.clear();
  for (const std::string_view word : words) {
    *end = ' ';
    char* const begin = end + 1;
    end = std::copy(word.begin(), word.end(), begin);
    if (!settings_.connectors.empty() && settings_.connectors.contains(word)) continue;
    keys_.push_back(word);
    if (pair_start != nullptr) keys_.emplace_back(pair_start, size_t(end - pair_start));
    pair_start = begin;
  }
  tally.count(keys_);
  if (pair_start != nullptr) open_.assign(pair_start, size_t(end - pair_start));
}

void find_phrases(WordCounter& counter, uint64_t words, const PhraseSettings& settings,
                  const MemoryBudget& spare,
                  const std::function<void(std::string_view phrase, double score)>& visit) {
  WordCounter by_first(spare.part(2), 1);
  const uint64_t distinct = key_by_first(counter, settings.min_count, by_first.add_tally());

  WordCounter by_last(spare.part(2), 1);
  key_by_last(by_first, by_last.add_tally());

  WordCounter by_score = WordCounter::sorter(spare.part(2));
  score_pairs(by_last, {words, distinct}, settings, by_score.add_tally());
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
        out.replace(start, pair.size(), pair);
        start = out.npos;
        ++joined;
        return;
      }
    }
    start = out.size() - word.size();
  });
  return joined;
}

}  // namespace tokmill
