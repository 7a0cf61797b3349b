#pragma once

#include <cassert>
#include <deque>

#include "lib/io/memory_budget.hpp"
#include "lib/sort/runs.hpp"

namespace tokmill {

/// Counts any number of words exactly, within a budget. Each thread fills a table of its own, and
/// writes it out as a sorted run when its share of the memory is full.
class WordCounter {
 public:
  /// For one thread.
  class Tally {
   public:
    Tally(SpilledRuns& runs, uint64_t memory) : runs_(runs), memory_(memory) {}

    /// As in WordTable.
    void count(std::span<const std::string_view> words, bool are_padded = false);
    /// A count of 0 adds no word.
    void add(std::string_view word, uint64_t count);

   private:
    friend WordCounter;

    void make_room(size_t words, size_t bytes);
    void flush();

    SpilledRuns& runs_;
    uint64_t memory_;
    WordTable table_;
    // What add() has gathered, so that the table can overlap its waits for memory.
    std::string queued_text_;
    std::vector<std::pair<size_t, uint64_t>> queued_;
  };

  WordCounter(MemoryBudget budget, unsigned tallies)
      : WordCounter(std::move(budget), tallies, WordTable::Order::kByBytes) {}

  /// One that only sorts by value, and so must get no word twice.
  static WordCounter sorter(MemoryBudget budget) {
    return {std::move(budget), 1, WordTable::Order::kByValue};
  }

  /// Safe from several threads.
  Tally& add_tally();

  /// Visits each word whose count is at least `least`, and forgets them all. No tally may be in
  /// use. Meanwhile it holds no more than its budget.
  void drain(WordTable::Order order, uint64_t least, const VisitWord& visit);

 private:
  WordCounter(MemoryBudget budget, unsigned tallies, WordTable::Order run_order)
      : budget_(std::move(budget)),
        tally_memory_(budget_.bytes / tallies),
        run_order_(run_order),
        runs_(budget_.folder, run_order) {
    assert(tallies > 0);
  }

  void drain_tables(WordTable::Order order, uint64_t least, const VisitWord& visit);

  MemoryBudget budget_;
  uint64_t tally_memory_;
  WordTable::Order run_order_;
  SpilledRuns runs_;
  std::mutex mutex_;
  std::deque<Tally> tallies_;
};

}  // namespace tokmill
