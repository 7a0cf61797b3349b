#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tokmill {

enum class InputFormat { kAuto, kText, kJsonl, kJson, kCsv, kTsv, kParquet };
enum class DocumentUnit { kLine, kParagraph, kFile, kSeparated };
enum class OnError { kFail, kSkip, kReplace };

/// Whether the format's shards hold cells, and not the input's own bytes.
inline bool has_cells(InputFormat format) { return format >= InputFormat::kJson; }

/// What to read, for every command that reads text.
struct InputOptions {
  /// Offsets within a record are 32-bit.
  static constexpr uint64_t kRecordLimit = (uint64_t{4} << 30) - (64 << 20);

  std::vector<std::string> paths;
  std::string files_from;
  std::vector<std::string> include;
  InputFormat format = InputFormat::kAuto;
  std::vector<std::string> keys{"text"};  ///< Each gives a column of documents.
  bool needs_records = false;             ///< What would be taken for plain text is JSONL.
  std::string encoding;           ///< As find_encoding() gives it. A byte order mark overrides it.
  std::optional<char> delimiter;  ///< Of CSV.
  bool has_quotes = true;
  std::optional<uint64_t> header_line;  ///< From 1, or 0 if there is no header.
  DocumentUnit unit = DocumentUnit::kLine;
  std::string separator;
  /// Read lines as Python's text files do: a lone CR ends one, and a byte order mark is text.
  bool python_lines = false;
  bool keep_empty = false;
  OnError on_error = OnError::kFail;
  uint64_t max_record = uint64_t{1} << 30;
  /// The bytes that a worker takes at a time. It never changes a result.
  uint64_t shard_size = uint64_t{256} << 10;
};

inline std::string describe_too_large(const InputOptions& options) {
  return "the record is larger than --max-record, " + std::to_string(options.max_record) +
         " bytes; raise that, or check the input's format";
}

}  // namespace tokmill
