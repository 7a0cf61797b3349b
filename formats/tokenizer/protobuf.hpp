#pragma once

#include <cstdint>
#include <string_view>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

/// Just enough of the Protocol Buffers wire format to read a SentencePiece model.
namespace tokmill::protobuf {

struct Field {
  uint64_t number = 0;
  uint64_t integer = 0;    ///< Of a varint or a 32-bit field.
  std::string_view bytes;  ///< Of a string or a nested message.
};

inline std::string_view take(std::string_view& message, uint64_t size) {
  if (size > message.size()) throw Error("the model is cut short or damaged");
  const std::string_view taken = message.substr(0, size);
  message.remove_prefix(size);
  return taken;
}

inline uint64_t take_varint(std::string_view& message) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = uint8_t(take(message, 1)[0]);
    value |= uint64_t(byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
  throw Error("the model is damaged: a number does not end");
}

template <typename Visit>
void for_each_field(std::string_view message, Visit&& visit) {
  while (!message.empty()) {
    const uint64_t tag = take_varint(message);
    Field field{.number = tag >> 3};
    switch (tag & 7) {
      case 0: field.integer = take_varint(message); break;
      case 1: take(message, 8); break;
      case 2: field.bytes = take(message, take_varint(message)); break;
      case 5: field.integer = load<uint32_t>(take(message, 4).data()); break;
      default: throw Error("the model is damaged: a field has wire type {}", tag & 7);
    }
    visit(field);
  }
}

}  // namespace tokmill::protobuf
