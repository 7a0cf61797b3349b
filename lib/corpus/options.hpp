#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tokmill {

enum class InputFormat { kAuto, kText, kJsonl };
enum class DocumentUnit { kLine, kParagraph, kFile, kSeparated };
enum class OnError { kFail, kSkip, kReplace };

/// What to read, for every command that reads text.
struct InputOptions {
  /// Offsets within a record are 32-bit.
  static constexpr uint64_t kRecordLimit = (uint64_t{4} << 30) - (64 << 20);

  std::vector<std::string> paths;
  std::string files_from;
  std::vector<std::string> include;
  InputFormat format = InputFormat::kAuto;
  std::vector<std::string> keys{"text"};  ///< Each gives a column of documents.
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

}  // namespace tokmill
