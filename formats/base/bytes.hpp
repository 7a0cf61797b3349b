#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tokmill {

static_assert(std::endian::native == std::endian::little, "files are read and written in place");

/// Reads a value from memory of any alignment.
template <typename T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

template <typename T>
void append_value(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// The memory of a contiguous container.
template <typename Container>
std::string_view bytes_of(const Container& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(*values.data())};
}

template <typename T>
std::string_view bytes_of_value(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Reads a value from the front of `bytes`, and removes it.
template <typename T>
T take_value(std::string_view& bytes) {
  bytes.remove_prefix(sizeof(T));
  return load<T>(bytes.data() - sizeof(T));
}

/// A fast 64-bit hash (XXH3) that is the same on every machine and in every release.
uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);

/// A hash as manifests spell it.
std::string spell_hash(uint64_t hash);
inline std::string fingerprint_of(std::string_view bytes) { return spell_hash(hash_bytes(bytes)); }

/// `condition ? a : b` for a condition that is a coin toss, on which a compiler might branch.
template <std::integral T>
T either(bool condition, T a, std::type_identity_t<T> b) {
  return b ^ ((a ^ b) & (0 - T{condition}));
}

}  // namespace tokmill
