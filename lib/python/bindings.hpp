#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "formats/base/buffer.hpp"

/// The native half of the Python package. It takes and gives plain values, and the Python half
/// adds the defaults and the conveniences.
namespace tokmill::bindings {

namespace nb = nanobind;

using Integers = nb::ndarray<const int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void add_dataset(nb::module_& module);
void add_tokenizer(nb::module_& module);
void add_writer(nb::module_& module);

/// Keeps `owned` alive for as long as the result lives.
template <typename T>
nb::capsule keep(T owned) {
  return {new T(std::move(owned)), [](void* held) noexcept { delete static_cast<T*>(held); }};
}

/// An array of the buffer's memory, as values of type `Value`.
template <typename Value, typename T>
nb::object to_numpy(Buffer<T> buffer) {
  buffer.room_for(0);
  void* data = buffer.data();
  const size_t size = buffer.size() * sizeof(T) / sizeof(Value);
  return nb::ndarray<nb::numpy, Value>(data, {size}, keep(std::move(buffer))).cast();
}

}  // namespace tokmill::bindings
