#pragma once

#include <unordered_map>

#include "formats/dataset/input_table.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/dataset/writer.hpp"
#include "lib/pipeline/error_log.hpp"

namespace tokmill {

/// The dataset that a job is going to replace, as the source of what unchanged inputs have given.
class EarlierDataset {
 public:
  struct Outputs {
    std::vector<DatasetWriter*> layers;  ///< In the order of kLayers, after the ids.
    ErrorLog* errors;
  };

  /// It was made with the job's options. Throws an Error that says why it cannot serve.
  EarlierDataset(const std::string& prefix, unsigned threads);

  const InputTable& table() const { return table_; }
  bool has(const std::string& key) const { return rows_.contains(key); }

  /// Has that input's documents and bad records appended, by flush() at the latest. No document
  /// may be open. Returns its counts.
  const InputTable::Row& copy(const std::string& key, const Outputs& to);
  void flush(const Outputs& to);

 private:
  /// What comes before a row.
  struct Start {
    uint64_t documents = 0;  ///< As the index counts them.
    uint64_t ids = 0;
    uint64_t bad_records = 0;
  };

  void find_starts();
  void find_error_lines();
  void check_sums(const Manifest& manifest) const;
  void copy_documents(Start begin, Start end, const Outputs& to) const;
  void copy_flat_ids(Start begin, Start end, DatasetWriter& to) const;
  std::string errors_path() const { return stored_.prefix + std::string(ErrorLog::kSuffix); }

  StoredDataset stored_;
  unsigned threads_;
  InputTable table_;
  std::unordered_map<std::string, size_t> rows_;  // By key.
  std::vector<Start> starts_{{}};                 // For each row, and then the end.
  std::vector<uint64_t> error_offsets_;           // Likewise.
  std::vector<DatasetReader> layers_;             // None for a flat format.
  // The rows that are still to be copied. Neighbours go together.
  size_t first_waiting_ = 0;
  size_t end_waiting_ = 0;
};

}  // namespace tokmill
