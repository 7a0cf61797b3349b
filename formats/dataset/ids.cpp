#include "formats/dataset/ids.hpp"

#include <cassert>

#include "formats/base/bytes.hpp"

namespace tokmill {
namespace {

/// Calls `visit` with a value of the C++ type.
template <typename Visit>
void with_type(IdType type, Visit visit) {
  switch (type) {
    case IdType::kUint8: return visit(uint8_t{});
    case IdType::kInt8: return visit(int8_t{});
    case IdType::kInt16: return visit(int16_t{});
    case IdType::kUint16: return visit(uint16_t{});
    case IdType::kInt32: return visit(int32_t{});
    case IdType::kUint32: return visit(uint32_t{});
    case IdType::kInt64:
    case IdType::kUint64: return visit(int64_t{});
  }
}

}  // namespace

void load_ids(std::string_view stored, const IndexLayout& layout, std::span<int64_t> ids) {
  assert(stored.size() == ids.size() * size_of(layout.type));
  with_type(layout.type, [=, bias = uint64_t(layout.id_bias())]<typename T>(T /*type*/) {
    for (size_t i = 0; i < ids.size(); ++i)
      ids[i] = int64_t(uint64_t(int64_t{load<T>(stored.data() + i * sizeof(T))}) - bias);
  });
}

void store_ids(std::span<const int64_t> ids, const IndexLayout& layout, char* to) {
  with_type(layout.type, [=, bias = uint64_t(layout.id_bias())]<typename T>(T /*type*/) {
    for (size_t i = 0; i < ids.size(); ++i) store(to + i * sizeof(T), T(uint64_t(ids[i]) + bias));
  });
}

const int64_t* find_id_beyond(std::span<const int64_t> ids, uint64_t end) {
  assert(end <= uint64_t{1} << 63);
  // Without an early exit or a comparison, the loop is vectorized on any CPU.
  uint64_t signs = 0;
  for (const int64_t id : ids) signs |= uint64_t(id) | (end - 1 - uint64_t(id));
  if (signs >> 63 == 0) return nullptr;
  return &*std::find_if(ids.begin(), ids.end(), [end](int64_t id) { return uint64_t(id) >= end; });
}

}  // namespace tokmill
