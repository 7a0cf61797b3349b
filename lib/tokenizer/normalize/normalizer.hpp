#pragma once

#include <memory>
#include <vector>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spec.hpp"
#include "formats/tokenizer/table_store.hpp"
#include "lib/tokenizer/match/text.hpp"

namespace tokmill {

/// One step from text to text. Immutable.
class NormalizerStep {
 public:
  virtual ~NormalizerStep() = default;

  /// Gives `text`, which is not empty, or a part of it, or a changed copy that lives in `room`.
  virtual Text apply(Text text, Start start, TextBuffer& room) const = 0;

  /// Whether, in any text with this seam, the two sides give the same result apart as together.
  /// If so, appends to `out` each seam that the result may have at that place.
  virtual bool carry(Seam seam, std::vector<Seam>& out) const = 0;

  /// Whether any text may be cut before this character, whatever comes before or after it.
  virtual bool starts_afresh_at(char32_t /*c*/) const { return false; }

  virtual bool backtracks() const { return false; }
};

/// A tokenizer's normalization steps, in order. Immutable.
class Normalizer {
 public:
  /// What all the steps together make of a character that starts afresh in each.
  struct Image {
    static constexpr uint8_t kNone = UINT8_MAX;

    char bytes[11];
    uint8_t size;  ///< kNone if it does not, or if the image is too long.
    char32_t of = utf8::kInvalid;
  };

  /// For one Normalizer.
  struct Scratch {
    TextBuffer buffers[2];
    std::vector<Image> images;  ///< Of characters seen lately, by the low bits of their codes.
    Buffer<char> joined_images;
    Buffer<char> character;
  };

  /// Throws an Error if the steps could make a text grow without measure.
  Normalizer(const std::vector<spec::Normalizer>& steps, TableStore& store);

  bool empty() const { return steps_.empty(); }
  bool backtracks() const;

  /// The result may live in `scratch`, until its next use.
  Text apply(Text text, Start start, Scratch& scratch) const;
  /// The plain version, which never joins images.
  Text apply_steps(Text text, Start start, Scratch& scratch) const;

  /// What a seam may become. Empty if cutting there could change the result.
  std::vector<Seam> carry(Seam seam) const;

 private:
  void check_growth(std::string_view text, size_t first_step) const;
  /// Sets `scratch.joined_images`. False if a character has no image.
  bool join_images(std::string_view text, Scratch& scratch) const;
  Image find_image(char32_t c, Scratch& scratch) const;

  std::vector<std::unique_ptr<NormalizerStep>> steps_;
  bool has_images_ = false;  // Whether one pass over a text can take the place of several.
};

}  // namespace tokmill
