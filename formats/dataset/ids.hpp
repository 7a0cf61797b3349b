#pragma once

#include <span>
#include <string_view>

#include "formats/dataset/index.hpp"

/// Many ids at once, from and to the way in which a dataset stores them.
namespace tokmill {

/// `ids` has a place for each.
void load_ids(std::string_view stored, const IndexLayout& layout, std::span<int64_t> ids);

/// `to` has room for all, and each fits the type.
void store_ids(std::span<const int64_t> ids, const IndexLayout& layout, char* to);

/// Null if all are from 0 to before `end`.
const int64_t* find_id_beyond(std::span<const int64_t> ids, uint64_t end);

}  // namespace tokmill
