#pragma once

#include "lib/io/memory_budget.hpp"
#include "lib/transform/new_dataset.hpp"
#include "lib/transform/source_scan.hpp"

namespace tokmill {

/// Says where the documents of some sources go. A command that only moves whole documents makes a
/// plan, and leaves the rest to carry_out().
struct Plan {
  struct Document {
    size_t source;
    const DocumentBlock& block;
    size_t index;  ///< In the block.

    /// In its source.
    uint64_t number() const { return block.first_number() + index; }
    SourceDocument ids() const { return block.document(0, index); }
  };

  struct Destination {
    size_t output = 0;
    uint64_t key = 0;
  };

  /// What becomes of a document.
  struct Routing {
    std::vector<Destination> destinations;  ///< One for each copy. It starts empty.
    std::string remarks;                    ///< Only to append to, in a plan without keys.
  };

  using Route = std::function<void(const Document&, Routing&)>;

  /// Makes one for each thread, which gets stretches of documents in their order.
  std::function<Route()> make_route;
  /// Gets all remarks, in the order of the documents.
  std::function<void(std::string_view)> on_remarks;
  /// For each source, the documents to look at. Empty for all.
  std::vector<DocumentRange> ranges;
  /// An output has its documents in the order of their keys, and then of the sources. Without keys
  /// that takes one pass and no temporary files. Keys are best spread over all 64 bits.
  bool has_keys = false;
};

/// Writes the documents with their layers, on all threads. All have the same type of ids, and all
/// outputs the same layers. Those that a source lacks are filled in.
void carry_out(const Plan& plan, std::span<const StoredDataset> sources,
               std::span<NewDataset* const> outputs, const MemoryBudget& budget,
               const RunOptions& run);

}  // namespace tokmill
