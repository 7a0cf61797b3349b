#pragma once

#include "lib/os/table.hpp"
#include "lib/pipeline/corpus_job.hpp"
#include "lib/sort/record_sorter.hpp"
#include "lib/sort/sorted_file.hpp"
#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

/// Every run of n words in some texts, with the place of the first text that has it. The runs lie
/// in a temporary file, behind a Bloom filter in memory. Immutable.
class GramSet {
 public:
  struct Entry {
    uint64_t key;    ///< As WordGrams gives it.
    uint64_t place;  ///< For read_place().
  };

  struct Options {
    const InputOptions& reading;
    size_t n;
    /// Texts go through this first, as those of a dataset have.
    const Normalizer& normalizer;
    MemoryBudget budget;
  };

  struct Counts {
    CorpusCounts corpus;
    uint64_t texts = 0;
    uint64_t short_texts = 0;  ///< Of those, with fewer than n words.
    uint64_t grams = 0;        ///< With their repeats.
  };

  struct Hit {
    size_t index;
    uint64_t place;
  };

  using Reader = SortedFile<Entry>::Reader;

  GramSet(const Options& options, std::span<const Input> inputs, const RunOptions& run);

  const Counts& counts() const { return counts_; }
  /// For one thread.
  Reader open_reader() const { return Reader(entries_); }
  /// The first of the hashes that it has.
  std::optional<Hit> find_any(std::span<const uint64_t> hashes, Reader& reader) const;
  /// An Origin.
  Buffer<char> read_place(uint64_t place) const;

 private:
  void index(RecordSorter& sorted, uint64_t filter_size);
  size_t word_of(uint64_t hash) const { return size_t(__uint128_t{hash} * filter_.size() >> 64); }

  Counts counts_;
  File places_;  // Each is an Origin, with its size in front.
  SortedFile<Entry> entries_;
  Table<uint64_t> filter_;
};

}  // namespace tokmill
