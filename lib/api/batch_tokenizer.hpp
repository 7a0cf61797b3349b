#pragma once

#include <array>
#include <atomic>

#include "lib/batch/rows.hpp"
#include "lib/pipeline/tokenizer_source.hpp"

namespace tokmill {

/// Encodes texts that are in memory, for any number of callers at once. Its workers and their
/// caches outlast a call, but no thread or lock does, so it is safe after a fork.
class BatchTokenizer {
 public:
  /// `name` and `pattern` are as for TokenizerSource.
  BatchTokenizer(const std::string& name, const std::string& pattern, SpecialTokens special);
  ~BatchTokenizer();

  TokenizerSource& source() { return source_; }
  const Tokenizer& tokenizer() const { return source_.tokenizer(); }

  /// With `pairs`, each two texts are one sample. Of several bad samples, the Error names the
  /// first.
  Rows encode(std::span<const std::string_view> texts, bool pairs, const RowOptions& options,
              unsigned threads) const;

  /// Throws an Error for an id that is out of range.
  std::string decode(std::span<const int64_t> ids, bool skips_special) const;

 private:
  class Worker;

  std::unique_ptr<Worker> take_worker() const;
  void give_back(std::unique_ptr<Worker> worker) const;

  TokenizerSource source_;
  SpecialTokens special_;
  std::vector<bool> is_special_;
  mutable std::array<std::atomic<Worker*>, 256> idle_{};  // Owned.
};

}  // namespace tokmill
