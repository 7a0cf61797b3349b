#pragma once

#include <type_traits>

#include "lib/io/shelf.hpp"

namespace tokmill {

/// Goes over the members of an object, and either measures them, writes them to a shelf, or reads
/// them back. So the object lists its members only once.
class Transfer {
 public:
  Transfer() = default;
  explicit Transfer(Shelf::Writer& to) : to_(&to) {}
  explicit Transfer(Shelf::Reader& from) : from_(&from) {}

  template <typename T>
  void value(T& member) {
    static_assert(std::is_trivially_copyable_v<T>);
    move_bytes(&member, sizeof member);
  }

  /// For a Buffer, a vector or a string.
  template <typename Array>
  void array(Array& values) {
    static_assert(std::is_trivially_copyable_v<std::remove_reference_t<decltype(values[0])>>);
    size_t size = values.size();
    value(size);
    values.resize(size);
    if (size > 0) move_bytes(values.data(), size * sizeof(values[0]));
    memory_ += values.capacity() * sizeof(values[0]);
  }

  bool is_measuring() const { return to_ == nullptr && from_ == nullptr; }
  /// What the arrays so far have allocated.
  uint64_t memory() const { return memory_; }

 private:
  void move_bytes(void* member, size_t size) {
    if (to_ != nullptr) to_->append({static_cast<const char*>(member), size});
    if (from_ != nullptr) from_->read({static_cast<char*>(member), size});
  }

  Shelf::Writer* to_ = nullptr;
  Shelf::Reader* from_ = nullptr;
  uint64_t memory_ = 0;
};

}  // namespace tokmill
