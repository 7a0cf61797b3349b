#pragma once

#include <cstdint>
#include <string_view>

#include "formats/base/buffer.hpp"
#include "formats/base/json.hpp"

namespace tokmill {

/// An entry of the layer of origins. A sequence has one, or none if its origin is not known. A
/// packed row has one for each of its documents. Each is complete in itself, so that it can be
/// copied anywhere:
///
///     uint64 line | uint64 offset | uint32 size of path | uint32 size of fields | path | fields
struct Origin {
  uint64_t line = 0;        ///< From 1, or the row of a table.
  uint64_t offset = 0;      ///< How many ids of the document, as it was encoded, come before.
  std::string_view path;    ///< Empty if only the offset is known.
  std::string_view fields;  ///< A JSON object, or empty.

  void append_to(Buffer<char>& entries) const;
  /// Removes the first entry, and gives views of it. From no bytes, it gives a blank one. Throws an
  /// Error if it is cut short.
  static Origin take(std::string_view& entries);
  /// Adds to the line of the entry that starts there.
  static void move_down(char* entry, uint64_t lines);

  /// Sets "path", "line" and "fields".
  void describe(Json& object) const;
};

}  // namespace tokmill
