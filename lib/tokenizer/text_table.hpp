#pragma once

#include <optional>

#include "lib/tokenizer/tokenizer.hpp"

namespace tokmill {

/// The fast path from ids to text. Immutable.
///
/// Most decoders rewrite each token by itself, join them, and then perhaps trim the whole. Only the
/// first few tokens are treated otherwise, as when a leading space is dropped. So this holds what
/// each token becomes after other text, and leaves those first ones to the decoder itself.
class TextTable {
 public:
  /// Nothing if the decoder is not of that kind. The tokenizer must outlive it.
  static std::optional<TextTable> of(const Tokenizer& tokenizer);

  /// As Tokenizer::decode(), for ids below its vocabulary_size(). False, with `out` as it was, if
  /// their bytes spell no text, for which decoders have rules of their own.
  bool decode(std::span<const int64_t> ids, std::string& out) const;

 private:
  static constexpr size_t kMostInline = 15;

  /// Copied whole, so as not to branch on its size.
  struct alignas(16) Entry {
    char bytes[kMostInline];  ///< The text, or where it is in `long_texts_`.
    uint8_t size;             ///< Above kMostInline for a long one.
  };
  struct LongText {
    uint32_t offset;
    uint32_t size;
  };
  enum class Kind : uint8_t { kBlank, kByte, kVisible };

  TextTable(const Tokenizer& tokenizer, size_t joining_steps)
      : tokenizer_(tokenizer), joining_steps_(joining_steps) {}

  bool learn_tokens(size_t steps_on_tokens, bool has_byte_tokens);
  void add(std::string_view text, Kind kind);
  size_t decode_head(std::span<const int64_t> ids, std::string& out) const;
  bool append_texts(std::span<const int64_t> ids, std::string& out) const;

  const Tokenizer& tokenizer_;
  size_t joining_steps_;  // Up to the one that makes a single text of the tokens.
  bool is_byte_level_ = false;
  std::vector<Entry> entries_;  // By id, like the next.
  std::vector<Kind> kinds_;
  std::string long_texts_;
};

}  // namespace tokmill
