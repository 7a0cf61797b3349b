#pragma once

#include "lib/encode/earlier_dataset.hpp"
#include "lib/encode/token_counts.hpp"

namespace tokmill {

/// Notes what each input of a job adds to its counts, and has those copied that an earlier dataset
/// has too.
class InputAccounts {
 public:
  /// There is a key for each input. The `earlier` one may be null. The job `has_fields` if its
  /// options name any.
  InputAccounts(std::vector<std::string> keys, EarlierDataset* earlier, bool has_fields)
      : keys_(std::move(keys)), earlier_(earlier), has_fields_(has_fields) {}

  /// The inputs, with those marked that need not be read. The first so many have been begun.
  std::vector<Input> mark_copied(std::span<const Input> inputs, size_t begun);

  /// As CorpusJob::before_input, and once more at the end.
  void before_input(size_t input, TokenCounts& tokens, CorpusCounts& corpus,
                    const EarlierDataset::Outputs& outputs);

  /// Of the inputs that have ended.
  const InputTable& table() const { return table_; }
  void restore(InputTable table);
  size_t copied_files() const { return size_t(std::ranges::count(is_copied_, true)); }

 private:
  std::vector<std::string> keys_;
  EarlierDataset* earlier_;
  bool has_fields_;
  std::vector<bool> is_copied_;
  uint64_t ignored_inputs_ = 0;  // These are counted before the first input.
  InputTable table_;
  std::vector<uint64_t> sums_;  // Of the rows.
};

}  // namespace tokmill
