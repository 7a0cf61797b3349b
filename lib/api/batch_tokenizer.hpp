#pragma once

#include <array>
#include <atomic>

#include "lib/api/rows.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {

/// Encodes texts that are in memory, for any number of callers at once. Its workers and their
/// caches outlast a call, but no thread or lock does, so it is safe after a fork.
class BatchTokenizer {
 public:
  BatchTokenizer(const TokenizerChoice& choice, SpecialTokens special);
  ~BatchTokenizer();

  TokenizerSource& source() { return source_; }
  /// Those that loading it gave.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const Tokenizer& tokenizer() const { return source_.tokenizer(); }
  SpecialTokens special_tokens() const { return special_; }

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

  std::vector<std::string> warnings_;
  TokenizerSource source_;
  SpecialTokens special_;
  std::vector<bool> is_special_;
  mutable std::array<std::atomic<Worker*>, 256> idle_{};  // Owned.
};

}  // namespace tokmill
