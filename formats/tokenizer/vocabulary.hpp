#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/base/frozen.hpp"

namespace tokmill {

using TokenId = uint32_t;

constexpr TokenId kNoToken = 0xFFFFFFFF;
/// Ids stay below this, which leaves the piece cache spare bits beside them.
constexpr TokenId kIdLimit = TokenId{1} << 23;

/// In bytes. The time to load a tokenizer and to match its tokens grows with their length.
constexpr size_t kLongestAddedToken = size_t{4} << 10;
constexpr size_t kLongestToken = size_t{64} << 10;

/// Token strings and their ids, both ways. Ids may have gaps.
class Vocabulary {
 public:
  void reserve(size_t tokens);
  /// A token added twice keeps its later id.
  void add(std::string_view token, uint64_t id);

  /// The id, or kNoToken.
  TokenId find(std::string_view token) const;
  /// The same for many tokens, but faster, since their waits for memory overlap.
  void find_all(std::span<const std::string_view> tokens, TokenId* ids) const;
  /// The token, or an empty view for an id that has none. Valid until the next add().
  std::string_view token(TokenId id) const { return id < id_end() ? text(by_id()[id]) : ""; }

  /// Calls `visit(token, id)` for each token, in no useful order.
  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (const Slot& slot : slots()) {
      if (slot.id != kNoToken) visit(text(slot.extent), slot.id);
    }
  }

  /// False if two tokens share an id.
  bool ids_are_unique() const { return ids_are_unique_; }
  /// The number of distinct tokens.
  size_t size() const { return size_; }
  /// One more than the highest id.
  TokenId id_end() const { return TokenId(by_id().size()); }
  size_t longest_token() const { return longest_; }

  /// Ends all adding. Only then can a TableStore keep it, and copies are cheap.
  void freeze();
  static auto members(auto& self) {
    return std::tie(self.frozen_, self.size_, self.longest_, self.ids_are_unique_);
  }

 private:
  struct Extent {
    uint32_t offset = 0;
    uint32_t size = 0;
  };
  struct Slot {
    uint32_t hash = 0;
    TokenId id = kNoToken;
    Extent extent;
  };

  struct FrozenArrays {
    Frozen<char> arena;
    Frozen<Extent> by_id;
    Frozen<Slot> slots;
  };

  bool is_frozen() const { return !frozen_.slots.empty(); }
  const char* arena() const { return is_frozen() ? frozen_.arena.data() : arena_.data(); }
  std::span<const Extent> by_id() const { return is_frozen() ? frozen_.by_id.view() : by_id_; }
  std::span<const Slot> slots() const { return is_frozen() ? frozen_.slots.view() : slots_; }

  std::string_view text(Extent extent) const { return {arena() + extent.offset, extent.size}; }
  size_t slot_of(std::string_view token, uint32_t hash) const;

  std::string arena_;
  std::vector<Extent> by_id_;
  std::vector<Slot> slots_ = std::vector<Slot>(2);  // Open addressing; the size is a power of two.
  FrozenArrays frozen_;                             // In place of those three.
  size_t size_ = 0;
  size_t longest_ = 0;
  bool ids_are_unique_ = true;
};

}  // namespace tokmill
