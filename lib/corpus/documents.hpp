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
  uint32_t line = 0;          ///< How many lines of its chunk come before it.
  bool continues = false;     ///< Its sequence began in the batch before.
  bool ends_sequence = true;  ///< If not, it is the last part of its batch.
  bool ends_document = true;
  bool broken = false;  ///< Its whole document is to be left out.
  bool starts_document = true;
  bool absent = false;  ///< It only stands for a document that is an empty list.
  uint8_t column = 0;   ///< The index of its key.
  bool packed = false;  ///< The text is several sequences, as in packed_list.hpp. See unpack().
  uint32_t kept = 0;    ///< If it starts a document, the size of that one's kept fields.
};

/// What a record holds under one key.
struct RecordTexts {
  std::vector<std::string_view> texts;  ///< The key's string, or the strings of its list.
  std::string_view packed;              ///< A list as in packed_list.hpp, in place of `texts`.
  std::string fault;                    ///< Empty if there is none.
  bool repaired = false;                ///< `texts` has U+FFFD where the fault was.

  void clear() {
    texts.clear();
    packed = {};
    fault.clear();
    repaired = false;
  }
};

/// A sign that the input is not being read as its user means it to be.
struct Doubt {
  std::optional<uint32_t> line;  ///< As in TextPart.
  std::string message;
};

/// What was wrong with a part, which is broken or has been repaired.
struct Fault {
  /// How the cause starts if it is that.
  static constexpr std::string_view kInvalidUtf8 = "invalid UTF-8";

  size_t part;
  uint32_t line;  ///< As in TextPart.
  std::string cause;
  bool fatal = false;   ///< Reading cannot go on past it.
  bool of_job = false;  ///< The text was read well, and the job refused it.
};

inline std::string describe_invalid_byte(char byte) {
  return fmt::format("{}: the byte 0x{:02x}", Fault::kInvalidUtf8, uint8_t(byte));
}

/// Which of the fields that the options name were found in some records.
struct FieldsSeen {
  uint64_t records = 0;
  FieldSet fields = 0;
  std::string others;  ///< For a message: what a record has that lacks one.

  void add(const FieldsSeen& more) {
    records += more.records;
    fields |= more.fields;
    if (others.empty()) others = more.others;
  }
};

/// A file within an input that is an archive.
struct ArchiveMember {
  uint64_t number = 0;  ///< From 1, in reading order. 0 if the input is no archive.
  std::string name;     ///< For messages.
};

/// Some frames of a compressed file, by their bytes in it.
struct FrameRange {
  uint64_t begin = 0;
  uint64_t end = 0;  ///< 0 if the file is not read by frames.
};

/// Where to start reading an input.
struct ReadPoint {
  uint64_t offset = 0;  ///< 0, or the Chunk::next_offset of an earlier reading.
  uint64_t member = 0;  ///< The number of the member that the offset is in.
  FrameRange frames;    ///< Those whose text the offset is in.
};

/// About a chunk's worth of text, in input order.
struct DocumentBatch {
  size_t input = 0;
  ArchiveMember member;
  InputFormat format = InputFormat::kText;
  std::vector<TextPart> parts;
  std::vector<Fault> faults;  ///< In the order of their parts.
  bool has_packed_parts = false;
  std::string kept;  ///< The kept fields of the documents that start here, back to back.
  /// The number of its chunk's first line. The ledger sets it, if the options need lines.
  uint64_t first_line = 0;

  // These are of the whole chunk, and set in its last batch.
  bool ends_chunk = true;
  bool is_ignored_member = false;
  std::vector<Doubt> doubts;
  uint64_t lines = 0;
  uint64_t raw_size = 0;
  uint64_t size = 0;
  uint64_t empty_documents = 0;  ///< Those left out.
  uint64_t filtered_records = 0;
  FieldsSeen fields_seen;
  std::optional<uint64_t> next_offset;  ///< As in Chunk.
  FrameRange frames;                    ///< Likewise.

  /// Where reading could go on after it.
  std::optional<ReadPoint> next_point() const {
    if (!next_offset) return std::nullopt;
    return ReadPoint{*next_offset, member.number, frames};
  }
  /// Whether no document runs into it or out of it.
  bool has_whole_documents() const {
    return parts.empty() || (parts.front().starts_document && parts.back().ends_document);
  }

  void add_broken(uint32_t line, std::string cause) {
    faults.push_back({parts.size(), line, std::move(cause)});
    parts.push_back({.line = line, .broken = true});
  }

  /// For a part that the job has repaired, or is about to break.
  void add_fault(size_t index, std::string cause, uint32_t lines_in = 0) {
    const auto later = std::partition_point(
        faults.begin(), faults.end(), [&](const Fault& fault) { return fault.part <= index; });
    faults.insert(later, {.part = index,
                          .line = parts[index].line + lines_in,
                          .cause = std::move(cause),
                          .of_job = true});
  }

  /// The fault is so many lines into the part.
  void break_part(size_t index, std::string cause, uint32_t lines_in = 0) {
    add_fault(index, std::move(cause), lines_in);
    parts[index].text = {};
    parts[index].broken = true;
  }
};

}  // namespace tokmill
