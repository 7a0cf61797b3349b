#pragma once

#include <sys/mman.h>

#include <string_view>

#include "lib/os/file.hpp"

namespace tokmill {

/// A whole file in memory, read-only and shared with other processes. It holds no descriptor.
class Mapping {
 public:
  explicit Mapping(const File& file) : size_(file.status().size) {
    if (size_ == 0) return;
    data_ = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (data_ == MAP_FAILED) throw_errno(file.name(), "map");
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (size_ > 0) munmap(data_, size_);
  }

  std::string_view bytes() const {
    return size_ > 0 ? std::string_view(static_cast<const char*>(data_), size_) : "";
  }

 private:
  void* data_ = nullptr;
  size_t size_;
};

}  // namespace tokmill
