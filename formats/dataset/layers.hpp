#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/dataset/index.hpp"

namespace tokmill {

/// A dataset that lies beside the ids as PREFIX.NAME.bin and .idx, in their format, with a sequence
/// for each of theirs.
struct Layer {
  /// What a sequence's values tell of.
  enum class Unit {
    kToken,     ///< Each token in turn, so they can be cut where the ids are.
    kSequence,  ///< The sequence as a whole.
    kDocument,  ///< Each document in it, as entries of Origin.
  };

  std::string_view name;
  std::optional<IdType> type;  ///< Of its values. Any that an index can have, uint8 too.
  Unit unit = Unit::kToken;
  /// Its one value for a token of padding.
  std::optional<uint8_t> padding;
  /// Its one value for a token of a dataset that lacks it, when that joins others which have it.
  std::optional<uint8_t> filler;

  bool can_be_packed() const { return padding || unit == Unit::kDocument; }
  bool can_be_filled() const { return filler || unit == Unit::kDocument; }

  /// What follows the prefix in the names of its files.
  std::string stem() const { return name.empty() ? "" : '.' + std::string(name); }
  bool operator==(const Layer&) const = default;
};

/// The ids themselves, for code that treats them as the first layer. Each dataset chooses their
/// type.
constexpr Layer kIdsLayer;

/// Each token's first character, and the one after its last.
constexpr Layer kOffsetsLayer{"offsets", IdType::kInt32, Layer::Unit::kToken};
/// Where the documents of a packed row begin, and where the last ends.
constexpr Layer kBoundariesLayer{"boundaries", IdType::kInt32, Layer::Unit::kSequence};
/// 1 for a token that is trained. It is not shifted.
constexpr Layer kMaskLayer{"mask", IdType::kUint8, Layer::Unit::kToken, 0, 1};
/// Each document's file, line and kept fields.
constexpr Layer kOriginsLayer{"origins", IdType::kUint8, Layer::Unit::kDocument};

constexpr Layer kLayers[] = {kOffsetsLayer, kBoundariesLayer, kMaskLayer, kOriginsLayer};

}  // namespace tokmill
