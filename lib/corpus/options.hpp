#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/base/names.hpp"
#include "lib/corpus/fields/field_options.hpp"

namespace tokmill {

enum class InputFormat { kAuto, kText, kJsonl, kJson, kCsv, kTsv, kParquet, kArrow, kWet };

struct InputFormatRow {
  InputFormat value;
  std::string_view name;
  bool has_cells = false;  ///< Its chunks hold cells, and not the input's own bytes.
  bool is_table = false;   ///< It has rows, and no lines or encoding.
  bool is_offered = true;
};

constexpr InputFormatRow kInputFormats[] = {
    {.value = InputFormat::kAuto, .name = "auto"},
    {.value = InputFormat::kText, .name = "text"},
    {.value = InputFormat::kJsonl, .name = "jsonl"},
    {.value = InputFormat::kJson, .name = "json", .has_cells = true},
    {.value = InputFormat::kCsv, .name = "csv", .has_cells = true},
    {.value = InputFormat::kTsv, .name = "tsv", .has_cells = true},
    {.value = InputFormat::kParquet, .name = "parquet", .has_cells = true, .is_table = true},
    {.value = InputFormat::kArrow, .name = "arrow", .has_cells = true, .is_table = true},
    {.value = InputFormat::kWet, .name = "wet", .has_cells = true}};

inline std::string_view name_of(InputFormat format) { return row_of(kInputFormats, format).name; }
inline bool has_cells(InputFormat format) { return row_of(kInputFormats, format).has_cells; }
inline bool is_table(InputFormat format) { return row_of(kInputFormats, format).is_table; }

enum class DocumentUnit { kLine, kParagraph, kFile, kSeparated };
constexpr Named<DocumentUnit> kDocumentUnits[] = {
    {DocumentUnit::kLine, "line"},
    {DocumentUnit::kParagraph, "paragraph"},
    {DocumentUnit::kFile, "file"},
    {.value = DocumentUnit::kSeparated, .name = "separated", .is_offered = false}};

enum class OnError { kFail, kSkip, kReplace };
constexpr Named<OnError> kErrorTreatments[] = {
    {OnError::kFail, "fail"}, {OnError::kSkip, "skip"}, {OnError::kReplace, "replace"}};

/// What to read, for every command that reads text.
struct InputOptions {
  /// Offsets within a record are 32-bit.
  static constexpr uint64_t kRecordLimit = (uint64_t{4} << 30) - (64 << 20);

  std::vector<std::string> paths;
  std::string files_from;
  std::vector<std::string> include;
  /// Those of the hub's datasets that an earlier part of the job has read, by their revisions.
  std::map<std::string, std::string> commits;
  InputFormat format = InputFormat::kAuto;
  std::vector<std::string> keys{"text"};  ///< Each gives a column of documents.
  bool has_chosen_key = false;            ///< By the user, who then expects records.
  bool needs_records = false;             ///< What would be taken for plain text is JSONL.
  /// If there are any, a record's text is its own JSON, and a table's row is an object of those of
  /// these columns that it has.
  std::vector<std::string> whole_record_fields;
  FieldOptions fields;
  std::string encoding;           ///< As find_encoding() gives it. A byte order mark overrides it.
  std::optional<char> delimiter;  ///< Of CSV.
  bool has_quotes = true;
  bool has_escapes = false;  ///< Within quotes, a backslash stands before a quote or a backslash.
  std::optional<uint64_t> header_line;  ///< From 1, or 0 if there is no header.
  DocumentUnit unit = DocumentUnit::kLine;
  std::string separator;
  /// Read lines as Python's text files do: a lone CR ends one, and a byte order mark is text.
  bool python_lines = false;
  bool keep_empty = false;
  bool needs_lines = false;  ///< The job asks for DocumentBatch::first_line.
  OnError on_error = OnError::kFail;
  uint64_t max_record = uint64_t{1} << 30;
  /// The bytes that a worker takes at a time. It never changes a result.
  uint64_t chunk_size = uint64_t{256} << 10;

  /// The columns that every table must have.
  std::span<const std::string> text_fields() const {
    return fields.joined.empty() ? keys : fields.joined;
  }
  bool takes_whole_records() const { return !whole_record_fields.empty(); }
};

inline std::string describe_too_large(const InputOptions& options) {
  return "the record is larger than --max-record, " + std::to_string(options.max_record) +
         " bytes; raise that, or check the input's format";
}

}  // namespace tokmill
