#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/base/error.hpp"
#include "lib/corpus/options.hpp"

namespace tokmill {

/// A sequence of a document, or a part of one that was cut.
struct TextPart {
  std::string_view text;      ///< Valid UTF-8, followed by kPadding readable bytes.
  uint32_t line = 0;          ///< How many lines of its shard come before it.
  bool continues = false;     ///< Its sequence began in the batch before.
  bool ends_sequence = true;  ///< If not, it is the last part of its batch.
  bool ends_document = true;
  bool broken = false;  ///< Its whole document is to be left out.
  bool starts_document = true;
  bool absent = false;  ///< It only stands for a document that is an empty list.
  uint8_t column = 0;   ///< The index of its key.
};

/// What a record holds under one key.
struct RecordTexts {
  std::vector<std::string_view> texts;  ///< The key's string, or the strings of its list.
  std::string fault;                    ///< Empty if there is none.
  bool repaired = false;                ///< `texts` has U+FFFD where the fault was.

  void clear() {
    texts.clear();
    fault.clear();
    repaired = false;
  }
};

/// A sign that the input is not being read as its user means it to be.
struct Doubt {
  std::optional<uint32_t> line;  ///< As in TextPart.
  std::string_view message;      ///< A literal.
};

/// What was wrong with a part, which is broken or has been repaired.
struct Fault {
  /// How the cause starts if it is that.
  static constexpr std::string_view kInvalidUtf8 = "invalid UTF-8";

  size_t part;
  uint32_t line;  ///< As in TextPart.
  std::string cause;
  bool fatal = false;  ///< Reading cannot go on past it.
};

inline std::string describe_invalid_byte(char byte) {
  return fmt::format("{}: the byte 0x{:02x}", Fault::kInvalidUtf8, uint8_t(byte));
}

/// About a shard's worth of text, in input order.
struct DocumentBatch {
  size_t input = 0;
  InputFormat format = InputFormat::kText;
  std::vector<TextPart> parts;
  std::vector<Fault> faults;  ///< In the order of their parts.

  // These are of the whole shard, and set in its last batch.
  bool ends_shard = true;
  std::vector<Doubt> doubts;
  uint64_t lines = 0;
  uint64_t raw_size = 0;
  uint64_t size = 0;
  uint64_t empty_documents = 0;         ///< Those left out.
  std::optional<uint64_t> next_offset;  ///< As in Shard.

  void add_broken(uint32_t line, std::string cause) {
    faults.push_back({parts.size(), line, std::move(cause)});
    parts.push_back({.line = line, .broken = true});
  }

  /// The fault is so many lines into the part.
  void break_part(size_t index, std::string cause, uint32_t lines_in = 0) {
    TextPart& part = parts[index];
    const auto later = std::partition_point(
        faults.begin(), faults.end(), [&](const Fault& fault) { return fault.part <= index; });
    faults.insert(later, {index, part.line + lines_in, std::move(cause)});
    part.text = {};
    part.broken = true;
  }
};

}  // namespace tokmill
