#pragma once

#include "formats/base/buffer.hpp"
#include "formats/base/bytes.hpp"

/// A list of texts in one piece of memory: each has its size in front, in four bytes. A view for
/// each of millions of short texts would take many times the room.
namespace tokmill {

constexpr size_t kItemOverhead = sizeof(uint32_t);

inline void pack_item(Buffer<char>& list, std::string_view text) {
  list.append(bytes_of_value(uint32_t(text.size())));
  list.append(text);
}

/// Removes the first item of a list that is not empty, and returns it.
inline std::string_view take_item(std::string_view& list) {
  const auto size = take_value<uint32_t>(list);
  const std::string_view text = list.substr(0, size);
  list.remove_prefix(size);
  return text;
}

}  // namespace tokmill
