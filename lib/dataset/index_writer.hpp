#pragma once

#include <string>

#include "formats/dataset/index.hpp"
#include "lib/io/checksum.hpp"
#include "lib/io/publisher.hpp"
#include "lib/io/spilled_array.hpp"

namespace tokmill {

/// Writes an .idx. Lengths go straight to their place in it. The later arrays cannot, since their
/// place depends on the final count, so finish() derives them.
///
///     megatron  header | lengths | offsets | each document's first sequence
///     fairseq   header | lengths | offsets
///     lazy      header | 0, 1, 2, ... | offsets | lengths, in 64 bits
class IndexWriter {
 public:
  IndexWriter(Publisher& publisher, const std::string& stem, DatasetFormat format, IdType type);

  /// A sequence that is too long becomes several in Megatron's format, and is an Error in
  /// fairseq's.
  void add_sequence(uint64_t length) {
    if (length > kLongestSequence) [[unlikely]]
      length = add_whole_sequences(length);
    lengths_.push_back(uint32_t(length));
  }

  void end_document() {
    const uint64_t sequences = lengths_.size() - layout_.sequences;
    layout_.sequences = lengths_.size();
    if (sequences != run_.sequences) {
      runs_.push_back(run_);
      run_ = {.documents = 0, .sequences = sequences};
    }
    ++run_.documents;
    ++layout_.documents;
  }

  /// Adds documents of one sequence each, which lie between these ends, in bytes. None is open.
  void add_documents(std::span<const uint64_t> ends);

  void discard_open_document() { lengths_.shrink_to(layout_.sequences); }

  /// As in DatasetWriter.
  Json save();
  void restore(const Json& state);

  /// No document may be open. Later calls only give the same checksum.
  Checksum finish(unsigned threads = 1);

  /// With the counts of the documents that have ended.
  const IndexLayout& layout() const { return layout_; }

 private:
  /// Consecutive documents with the same number of sequences. Most datasets are one run.
  struct Run {
    uint64_t documents;
    uint64_t sequences;
  };

  /// Where a stretch of the array of documents begins.
  struct RunPlace {
    uint64_t run;
    uint64_t documents_left;  // In that run.
    uint64_t sequence;
  };

  /// What one pass over the lengths finds.
  struct LengthSums {
    Checksum checksum;
    std::vector<uint64_t> ids_before;  // For each stretch, and then the total.
  };

  class Arrays;

  static constexpr uint32_t kLongestSequence = INT32_MAX;

  bool has_open_document() const { return lengths_.size() > layout_.sequences; }
  uint64_t add_whole_sequences(uint64_t length);
  LengthSums sum_lengths(unsigned threads) const;
  void append_lazy_arrays(Arrays& arrays, std::span<const uint64_t> ids_before) const;
  std::vector<RunPlace> find_stretches_in_runs() const;
  void append_offsets(Arrays& arrays, std::span<const uint64_t> ids_before) const;
  void append_documents(Arrays& arrays);

  IndexLayout layout_;
  OutputFile& file_;
  OutputFile& scratch_;  // For the runs, or for the lengths of a lazy index, which come last.
  SpilledArray<uint32_t> lengths_;
  SpilledArray<Run> runs_;
  Run run_{0, 1};  // The last, which is not in `runs_` yet.
  std::optional<Checksum> finished_;
};

}  // namespace tokmill
