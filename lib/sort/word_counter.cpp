#include "lib/sort/word_counter.hpp"

#include <cassert>

#include "lib/io/parallel.hpp"

namespace tokmill {
namespace {

using Order = WordTable::Order;

/// The memory is checked this often.
constexpr size_t kWordsAtOnce = 1024;

}  // namespace

void WordCounter::Tally::make_room(size_t words, size_t bytes) {
  if (table_.memory_with(words, bytes) > memory_ && !table_.empty()) runs_.spill(table_);
}

void WordCounter::Tally::count(std::span<const std::string_view> words, bool are_padded) {
  while (!words.empty()) {
    const size_t size = std::min(words.size(), kWordsAtOnce);
    make_room(size, 0);
    table_.count(words.first(size), are_padded);
    words = words.subspan(size);
  }
}

void WordCounter::Tally::add(std::string_view word, uint64_t count) {
  if (count == 0) return;
  queued_.emplace_back(queued_text_.append(word).size(), count);
  if (queued_.size() == kWordsAtOnce || queued_text_.size() > 64 * kWordsAtOnce) flush();
}

void WordCounter::Tally::flush() {
  std::vector<WordTable::Entry> entries;
  entries.reserve(queued_.size());
  for (size_t begin = 0; const auto& [end, count] : queued_) {
    entries.push_back({std::string_view(queued_text_).substr(begin, end - begin), count});
    begin = end;
  }
  make_room(entries.size(), queued_text_.size());
  table_.add(entries);
  queued_.clear();
  queued_text_.clear();
}

WordCounter::Tally& WordCounter::add_tally() {
  const std::lock_guard lock(mutex_);
  return tallies_.emplace_back(runs_, tally_memory_);
}

void WordCounter::drain(Order order, uint64_t least, const VisitWord& visit) {
  assert(run_order_ == Order::kByBytes || order != Order::kByBytes);
  least = std::max<uint64_t>(least, 1);
  for (Tally& tally : tallies_) {
    if (!tally.queued_.empty()) tally.flush();
  }
  if (runs_.empty()) return drain_tables(order, least, visit);

  in_parallel(tallies_.size(), [&](size_t i) { runs_.spill(tallies_[i].table_); });
  tallies_.clear();
  const auto merge = [&](const VisitWord& next) {
    merge_runs(runs_.take(), run_order_, [&](WordTable::Entry entry) {
      if (entry.value >= least) next(entry);
    });
  };
  if (order == Order::kAny || order == run_order_) return merge(visit);
  WordCounter by_value = sorter(budget_);
  Tally& tally = by_value.add_tally();
  merge([&](WordTable::Entry entry) { tally.add(entry.word, entry.value); });
  by_value.drain(order, least, visit);
}

void WordCounter::drain_tables(Order order, uint64_t least, const VisitWord& visit) {
  std::vector<WordTable*> tables;
  for (Tally& tally : tallies_) tables.push_back(&tally.table_);
  in_parallel(tables.size(), [&](size_t i) {
    if (i > 0) tables[i]->give_shared_words(std::span(tables).first(i));
  });
  std::vector<std::unique_ptr<Run>> runs(tables.size());
  in_parallel(tables.size(), [&](size_t i) { runs[i] = run_of(*tables[i], order, least); });
  merge_runs(runs, order, visit);
  tallies_.clear();
}

}  // namespace tokmill
