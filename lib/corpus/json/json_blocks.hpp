#pragma once

#include <cstddef>

namespace tokmill {

/// Decodes 64 bytes of a JSON string at a time, from `at` to `to`, and advances both. It stops when
/// less than a block is left before `end`, when `to` has reached `full`, or at a block that has
/// more than text and escapes of two bytes. Neither end is within an escape. It may write a whole
/// block at any place before `full`.
using UnescapeBlocks = void (*)(const char*& at, const char* end, char*& to, const char* full);

/// Null unless the CPU has an instruction that drops bytes from a vector.
UnescapeBlocks block_unescaper();

}  // namespace tokmill
