#include "lib/tokenizer/normalize/normalizer.hpp"

#include <functional>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/tokenizer/normalize/steps.hpp"

namespace tokmill {
namespace {

/// `spare` is the buffer that the text does not live in.
Text apply_step(const NormalizerStep& step, Text text, Start start, Normalizer::Scratch& scratch,
                size_t& spare) {
  TextBuffer& room = scratch.buffers[spare];
  text = step.apply(text, start, room);
  if (text.bytes.data() == room.bytes.data()) spare ^= 1;
  if (text.bytes.size() > UINT32_MAX) throw Error("a text grows past 4 GiB when normalized");
  return text;
}

}  // namespace

Normalizer::Normalizer(const std::vector<spec::Normalizer>& steps, TableStore& store) {
  constexpr size_t kMostSteps = 1024;
  if (steps.size() > kMostSteps)
    throw Error("the normalizer has {} steps, and the limit is {}", steps.size(), kMostSteps);
  const Overloaded make{[&](const spec::Precompiled& map) { return make_step(map, store); },
                        [&](const spec::SentencePieceRules& map) { return make_step(map, store); },
                        [](const auto& kind) { return make_step(kind); }};
  for (const spec::Normalizer& step : steps) steps_.push_back(std::visit(make, step));
  const auto is_local = [](const auto& step) { return step->starts_afresh_at('a'); };
  has_images_ = steps_.size() > 1 && std::all_of(steps_.begin(), steps_.end(), is_local);
  // Text multiplies only where later steps work on what one has written.
  for (size_t i = 0; i < steps.size(); ++i) {
    if (const auto* replace = std::get_if<spec::Replace>(&steps[i]))
      check_growth(replace->content, i + 1);
    if (const auto* prepend = std::get_if<spec::Prepend>(&steps[i]))
      check_growth(prepend->text, i + 1);
    if (steps[i] == spec::Normalizer(spec::CharMap::kByteAlphabet)) check_growth("\u00C3", i + 1);
  }
}

void Normalizer::check_growth(std::string_view text, size_t first_step) const {
  constexpr size_t kLargest = 1024;
  Buffer<char> bytes(text);
  TextBuffer room;
  for (size_t i = first_step; i < steps_.size() && !bytes.empty() && bytes.size() <= kLargest; ++i)
    bytes = Buffer<char>(steps_[i]->apply({view(bytes)}, Start::kSegment, room).bytes);
  if (bytes.size() > kLargest)
    throw Error("what one step of the normalizer writes, {}, grows past the limit of {} bytes",
                quote(text), kLargest);
}

bool Normalizer::backtracks() const {
  return std::any_of(steps_.begin(), steps_.end(), std::mem_fn(&NormalizerStep::backtracks));
}

Text Normalizer::apply(Text text, Start start, Scratch& scratch) const {
  constexpr size_t kLongestJoined = size_t{1} << 20;
  const bool may_join =
      has_images_ && text.origins == nullptr && text.bytes.size() <= kLongestJoined;
  if (may_join && join_images(text.bytes, scratch)) return {view(scratch.joined_images)};
  return apply_steps(text, start, scratch);
}

bool Normalizer::join_images(std::string_view text, Scratch& scratch) const {
  constexpr size_t kRemembered = size_t{1} << 14;
  scratch.images.resize(kRemembered);
  scratch.joined_images.recycle();
  char* to = scratch.joined_images.room_for(text.size() * sizeof(Image::bytes));
  for (size_t at = 0; at < text.size();) {
    const auto [code, size] = utf8::decode(&text[at]);
    Image& image = scratch.images[code % kRemembered];
    if (image.of != code) [[unlikely]]
      image = find_image(code, scratch);
    if (image.size == Image::kNone) return false;
    store(to, image);
    to += image.size;
    at += size;
  }
  scratch.joined_images.set_end(to);
  return true;
}

Normalizer::Image Normalizer::find_image(char32_t c, Scratch& scratch) const {
  Image image{.size = Image::kNone, .of = c};
  Buffer<char>& character = scratch.character;
  character.clear();
  character.append(utf8::Encoded(c).view());
  Text text{view(character)};
  size_t spare = 0;
  for (const auto& step : steps_) {
    if (text.bytes.empty()) break;
    if (!step->starts_afresh_at(utf8::first(text.bytes))) return image;
    text = apply_step(*step, text, Start::kContinued, scratch, spare);
  }
  if (text.bytes.size() <= sizeof(image.bytes))
    image.size = uint8_t(text.bytes.copy(image.bytes, sizeof(image.bytes)));
  return image;
}

Text Normalizer::apply_steps(Text text, Start start, Scratch& scratch) const {
  size_t spare = 0;
  for (const auto& step : steps_) {
    if (text.bytes.empty()) break;
    text = apply_step(*step, text, start, scratch, spare);
  }
  return text;
}

std::vector<Seam> Normalizer::carry(Seam seam) const {
  constexpr size_t kMostAlternatives = 64;
  std::vector<Seam> seams{seam};
  std::vector<Seam> next;
  for (const auto& step : steps_) {
    next.clear();
    for (const Seam before : seams) {
      if (!step->carry(before, next) || next.size() > kMostAlternatives) return {};
    }
    for (Seam& after : next) after.ascii_follows = false;  // The step may have changed that.
    seams.swap(next);
  }
  return seams;
}

}  // namespace tokmill
