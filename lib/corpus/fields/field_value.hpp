#pragma once

#include <string>
#include <string_view>

#include "formats/base/buffer.hpp"

namespace tokmill {

/// A field of a record, or a constant of a filter.
struct FieldValue {
  enum class Type { kNull, kBoolean, kNumber, kString, kList, kObject };

  Type type = Type::kNull;
  long double number = 0;  ///< Holds any 64-bit integer exactly. For a boolean, 0 or 1.
  std::string_view text;   ///< Of a string. For a list or an object, its JSON.
  /// A string from CSV, which is whatever it is compared with, if it can be read so.
  bool is_untyped = false;

  /// From valid JSON, or null for an empty spelling. The text may live in `room`.
  static FieldValue from_json(std::string_view spelling, Buffer<char>& room);

  /// An untyped value as the `wanted` type, if it spells one. An empty one is null to all but
  /// strings. Any other stays as it is.
  FieldValue read_as(Type wanted) const;
  /// Such as "the string "en"", for messages.
  std::string describe() const;
};

}  // namespace tokmill
