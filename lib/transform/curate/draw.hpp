#pragma once

#include "lib/dataset/document_scanner.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/transform/curate/source_set.hpp"

namespace tokmill {

/// Takes documents of a dataset in a random order, until they have a number of tokens or there are
/// no more. It reads only the index. Documents without tokens are never drawn.
struct Draw {
  struct Drawn {
    uint64_t number;
    uint64_t tokens_before;  ///< Those of the documents that were drawn earlier.
    uint64_t tokens;
  };

  /// Whether a document may be drawn. For one thread.
  using Admits = std::function<bool(uint64_t number, uint64_t tokens)>;

  uint64_t seed;
  uint64_t tokens;
  std::function<Admits()> make_admits;  ///< Null for all.
  /// Called on many threads, each with its own number.
  std::function<void(size_t thread, Drawn)> visit;

  /// Documents come in the order of this. No two have the same.
  uint64_t key_of(uint64_t number) const;

  struct Result {
    Amount drawn;
    uint64_t last_key = 0;
  };
  Result run(const DatasetReader& dataset, const MemoryBudget& budget, unsigned threads) const;
};

}  // namespace tokmill
