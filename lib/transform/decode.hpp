#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "formats/tokenizer/dictionary.hpp"
#include "lib/dataset/reader.hpp"
#include "lib/tokenizer/text_table.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {

struct DecodeOptions {
  std::string prefix;
  TokenizerChoice tokenizer;  ///< Without a name, the manifest's, unless there is a dictionary.
  std::optional<Dictionary> dictionary;  ///< Of a dataset that fairseq's tools made.
  /// The sequences, as in a Python slice.
  std::optional<int64_t> first;
  std::optional<int64_t> last;
  bool only_ids = false;  ///< No text is wanted, and so no tokenizer.
  bool with_mask = false;
};

/// A dataset's sequences, as ids or text.
class DatasetDecoder {
 public:
  struct Sequence {
    uint64_t number;
    std::span<const int64_t> ids;
    bool is_first = false;          ///< In the range.
    std::span<const int64_t> mask;  ///< If the options ask for it, and the dataset has one.
  };

  /// Appends a sequence as it is to be printed. It is called on many threads.
  using Spell = std::function<void(Sequence, std::string&)>;

  /// Opens the dataset, and loads any tokenizer. The options must outlive it.
  DatasetDecoder(const DecodeOptions& options, const RunOptions& run);

  /// Spells all in the range, and prints them in order, one call at a time. After a failure, all
  /// before it has been printed.
  void print_all(const Spell& spell, const std::function<void(std::string_view)>& print);
  /// It may be invalid UTF-8. Throws an Error for an id that stands for nothing.
  void append_text(Sequence sequence, std::string& out) const;

  /// Whether sequences come with one.
  bool has_mask() const { return mask_.has_value(); }
  /// The bytes of the sequence's `text` that its trained tokens have given.
  std::vector<Span> find_trained(Sequence sequence, std::string_view text) const;

 private:
  void decode_tokens(Sequence sequence, std::string& out) const;
  std::vector<std::string_view> look_up_words(Sequence sequence) const;

  const DecodeOptions& options_;
  const RunOptions run_;
  DatasetReader dataset_;
  std::optional<DatasetReader> mask_;
  std::optional<TokenizerSource> source_;
  std::optional<TextTable> table_;  // If there is enough to decode to pay for it.
  std::vector<TokenId> tokens_;     // By the ids of any dictionary.
};

}  // namespace tokmill
