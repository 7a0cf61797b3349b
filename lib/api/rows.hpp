#pragma once

#include <array>

#include "lib/tokenizer/plain_encoder.hpp"

namespace tokmill {

/// How texts, or pairs of them, become a model's inputs. It all means what it does to Hugging Face.
struct RowOptions {
  enum class Truncation { kLongestFirst, kOnlyFirst, kOnlySecond };
  static constexpr Named<Truncation> kTruncations[] = {{Truncation::kLongestFirst, "longest_first"},
                                                       {Truncation::kOnlyFirst, "only_first"},
                                                       {Truncation::kOnlySecond, "only_second"}};

  bool use_template = true;
  bool offsets = false;
  bool labels = false;    ///< Whether to say what each id belongs to.
  size_t max_length = 0;  ///< Of a row, all told. 0 for no limit.
  size_t stride = 0;
  Truncation truncation = Truncation::kLongestFirst;
  bool keeps_overflow = true;  ///< What does not fit makes further rows.
};

/// Rows back to back.
struct Rows {
  Buffer<TokenId> ids;
  Buffer<Span> offsets;
  Buffer<int8_t> sequences;  ///< 0 or 1 for an id of that text, and -1 for the template's.
  Buffer<uint8_t> types;
  Buffer<int64_t> ends;     ///< For each row.
  Buffer<int64_t> samples;  ///< For each row, the number of its text or pair.

  void append(const Rows& more);
};

/// One text's own ids.
struct EncodedText {
  std::span<const TokenId> ids;
  const Offsets* offsets = nullptr;
};

/// Lays texts out by a tokenizer's template, in windows if they are too long. Immutable.
class RowMaker {
 public:
  /// Throws a UsageError if the options do not fit the template.
  RowMaker(const spec::Template& frame, const RowOptions& options, bool pairs);

  /// `texts` are one or two. Throws an Error if they cannot be cut as the options say.
  void add(size_t sample, std::span<const EncodedText> texts, Rows& out) const;

 private:
  std::array<size_t, 2> window_sizes(size_t first, size_t second) const;
  void add_row(size_t sample, std::span<const EncodedText, 2> texts, std::array<bool, 2> is_later,
               Rows& out) const;

  RowOptions options_;
  bool types_later_windows_;
  bool pairs_;
  std::vector<spec::Template::Item> items_;
  size_t room_ = SIZE_MAX;
};

}  // namespace tokmill
