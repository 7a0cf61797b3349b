#include "lib/sort/runs.hpp"

#include "formats/base/bytes.hpp"

namespace tokmill {
namespace {

using Entry = WordTable::Entry;

class TableRun final : public Run {
 public:
  TableRun(const WordTable& table, size_t size) : table_(table), size_(size) {}

  bool next(Entry& entry) override {
    if (next_ == size_) return false;
    __builtin_prefetch(table_.lined_up(std::min(next_ + 16, size_ - 1)).word.data());
    entry = table_.lined_up(next_++);
    return true;
  }

 private:
  const WordTable& table_;
  size_t size_;
  size_t next_ = 0;
};

/// Blocks of entries, each after its size. An entry is its value, its word's size, and the word.
class FileRun final : public Run {
 public:
  FileRun(const std::string& folder, std::span<const std::unique_ptr<Run>> sources,
          WordTable::Order order)
      : file_(File::temporary(folder)) {
    constexpr size_t kBlockSize = size_t{32} << 10;
    std::string block;
    const auto flush = [&] {
      const uint64_t size = block.size();
      file_.write_at(size_, block.insert(0, bytes_of_value(size)));
      size_ += block.size();
      block.clear();
    };
    merge_runs(sources, order, [&](Entry entry) {
      append_number(block, entry.value);
      append_number(block, entry.word.size());
      if (block.append(entry.word).size() >= kBlockSize) flush();
    });
    if (!block.empty()) flush();
  }

  bool next(Entry& entry) override {
    if (pending_.empty()) {
      if (read_ == size_) return false;
      char size[sizeof(uint64_t)];
      file_.read_at(read_, size);
      block_.resize(load<uint64_t>(size));
      file_.read_at(read_ + sizeof size, block_);
      read_ += sizeof size + block_.size();
      pending_ = view(block_);
    }
    entry.value = take_number();
    const size_t size = take_number();
    entry.word = pending_.substr(0, size);
    pending_.remove_prefix(size);
    return true;
  }

 private:
  /// Seven bits a byte, lowest first.
  static void append_number(std::string& to, uint64_t number) {
    for (; number >= 0x80; number >>= 7) to += char(number | 0x80);
    to += char(number);
  }

  uint64_t take_number() {
    uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = uint8_t(pending_[0]);
      pending_.remove_prefix(1);
      number |= uint64_t{byte & 0x7F} << shift;
    }
    return number;
  }

  File file_;
  uint64_t size_ = 0;
  uint64_t read_ = 0;
  Buffer<char> block_;
  std::string_view pending_;
};

/// Visits the entries of all runs in order, equal words included.
template <typename Visit>
void interleave(std::span<const std::unique_ptr<Run>> runs, WordTable::Order order, Visit visit) {
  struct Head {
    Entry entry;
    Run* run;
  };
  const auto precedes = [order](const Head& a, const Head& b) {
    return WordTable::precedes(order, a.entry, b.entry);
  };
  std::vector<Head> heap;
  for (const std::unique_ptr<Run>& run : runs) {
    if (Entry entry{}; run->next(entry)) heap.push_back({entry, run.get()});
  }
  std::sort(heap.begin(), heap.end(), precedes);
  while (!heap.empty()) {
    visit(heap[0].entry);
    if (!heap[0].run->next(heap[0].entry)) {
      heap[0] = heap.back();
      heap.pop_back();
    }
    for (size_t at = 0, child = 1; child < heap.size(); at = child, child = 2 * at + 1) {
      child += child + 1 < heap.size() && precedes(heap[child + 1], heap[child]);
      if (!precedes(heap[child], heap[at])) break;
      std::swap(heap[at], heap[child]);
    }
  }
}

}  // namespace

std::unique_ptr<Run> run_of(WordTable& table, WordTable::Order order, uint64_t least) {
  return std::make_unique<TableRun>(table, table.line_up(order, least));
}

void merge_runs(std::span<const std::unique_ptr<Run>> runs, WordTable::Order order,
                const VisitWord& visit) {
  if (order == WordTable::Order::kAny || runs.size() == 1) {
    for (const std::unique_ptr<Run>& run : runs) {
      for (Entry entry{}; run->next(entry);) visit(entry);
    }
    return;
  }
  if (order == WordTable::Order::kByValue) return interleave(runs, order, std::cref(visit));
  std::string word;
  uint64_t sum = 0;
  interleave(runs, order, [&](Entry entry) {
    if (entry.word != word) {
      if (sum > 0) visit({word, std::exchange(sum, 0)});
      word = entry.word;
    }
    sum = checked_sum(sum, entry.value);
  });
  if (sum > 0) visit({word, sum});
}

void SpilledRuns::spill(WordTable& table) {
  constexpr size_t kMostInLevel = 48;
  std::vector<std::unique_ptr<Run>> sources;
  sources.push_back(run_of(table, order_, 1));
  for (size_t level = 0; !sources.empty(); ++level) {
    auto run = std::make_unique<FileRun>(folder_, std::exchange(sources, {}), order_);
    const std::lock_guard lock(mutex_);
    if (level == levels_.size()) levels_.emplace_back();
    levels_[level].push_back(std::move(run));
    if (levels_[level].size() == kMostInLevel) sources.swap(levels_[level]);
  }
  table.clear();
}

std::vector<std::unique_ptr<Run>> SpilledRuns::take() {
  std::vector<std::unique_ptr<Run>> runs;
  for (auto& level : std::exchange(levels_, {}))
    std::move(level.begin(), level.end(), std::back_inserter(runs));
  return runs;
}

}  // namespace tokmill
