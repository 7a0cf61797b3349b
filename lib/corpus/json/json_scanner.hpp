#pragma once

#include <optional>
#include <string_view>

/// JSON in constant memory, where simdjson would take some twenty times a record's size. It
/// accepts what JsonRecordReader does, and leaves UTF-8 and lone surrogates to its caller. kPadding
/// bytes must follow every text.
namespace tokmill {

struct JsonScan {
  enum class Status { kValid, kCutShort, kMalformed, kTooDeep, kRawControl, kBadEscape };

  Status status;
  size_t end;  ///< Just past the value, or where the fault is.
};

bool is_json_number(std::string_view word);

/// Checks the value that starts at `at`, after any blanks.
JsonScan scan_json_value(std::string_view text, size_t at);

/// The values directly within a valid array or object, as they are spelt. Those of an object are
/// names and values in turn.
class JsonChildren {
 public:
  explicit JsonChildren(std::string_view parent) : parent_(parent) {}

  /// It does not look again at what it has given, which may therefore be written over.
  std::optional<std::string_view> next();

 private:
  std::string_view parent_;
  size_t at_ = 1;
};

}  // namespace tokmill
