#include "lib/api/rows.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

using Item = spec::Template::Item;
using Truncation = RowOptions::Truncation;

template <typename T>
void append_copies(Buffer<T>& to, size_t count, T value) {
  to.set_end(std::fill_n(to.room_for(count), count, value));
}

/// The windows of one text.
struct TextWindows {
  TextWindows(EncodedText whole, size_t window_size, size_t stride, bool may_vanish)
      : text(whole), size(window_size) {
    if (size >= text.ids.size()) return;
    if (size == 0 && may_vanish) {
      count = 2;  // None of it, and then all.
      return;
    }
    if (size <= stride) {
      throw Error("max_length leaves a text {} ids, which is no more than the stride of {}", size,
                  stride);
    }
    step = size - stride;
    count = 1 + (text.ids.size() - size + step - 1) / step;
  }

  EncodedText operator[](size_t i) const {
    if (size == 0 && i > 0) return text;
    const std::span<const TokenId> rest = text.ids.subspan(i * step);
    return {rest.first(std::min(size, rest.size())),
            text.offsets != nullptr ? text.offsets + i * step : nullptr};
  }

  EncodedText text;
  size_t size;
  size_t step = 0;
  size_t count = 1;
};

}  // namespace

void Rows::append(const Rows& more) {
  for (const int64_t end : more.ends) ends.push_back(int64_t(ids.size()) + end);
  ids.append(more.ids);
  offsets.append(more.offsets);
  sequences.append(more.sequences);
  types.append(more.types);
  samples.append(more.samples);
}

RowMaker::RowMaker(const spec::Template& frame, const RowOptions& options, bool pairs)
    : options_(options),
      types_later_windows_(frame.types_later_windows && options.use_template),
      pairs_(pairs),
      items_(pairs ? frame.pair : frame.single) {
  if (items_.empty()) throw UsageError("the tokenizer's template does not say how to join a pair");
  if (!options.use_template)
    std::erase_if(items_, [](const Item& item) { return item.sequence < 0; });
  if (options.truncation == Truncation::kOnlySecond && !pairs)
    throw UsageError("only_second needs pairs");
  if (options.max_length == 0) {
    if (options.stride > 0) throw UsageError("stride needs max_length");
    return;
  }
  const auto marks = size_t(std::count_if(items_.begin(), items_.end(),
                                          [](const Item& item) { return item.sequence < 0; }));
  if (options.max_length <= marks + options.stride) {
    throw UsageError(
        "max_length {} leaves no room for new text beside {} template tokens and a stride of {}",
        options.max_length, marks, options.stride);
  }
  room_ = options.max_length - marks;
}

std::array<size_t, 2> RowMaker::window_sizes(size_t first, size_t second) const {
  if (first + second <= room_) return {first, second};
  if (!pairs_ || options_.truncation == Truncation::kOnlyFirst)
    return {room_ - std::min(room_, second), second};
  if (options_.truncation == Truncation::kOnlySecond)
    return {first, room_ - std::min(room_, first)};
  const size_t shorter = std::min({first, second, room_ / 2});
  return first > second ? std::array{room_ - shorter, shorter}
                        : std::array{shorter, room_ - shorter};
}

void RowMaker::add(size_t sample, std::span<const EncodedText> texts, Rows& out) const {
  const EncodedText other = pairs_ ? texts[1] : EncodedText();
  const auto sizes = window_sizes(texts[0].ids.size(), other.ids.size());
  const bool may_vanish = options_.truncation == Truncation::kLongestFirst;
  const TextWindows first(texts[0], sizes[0], options_.stride, may_vanish);
  const TextWindows second(other, sizes[1], options_.stride, may_vanish);
  const auto add_windows = [&](size_t i, size_t j) {
    add_row(sample, std::array{first[i], second[j]}, {i > 0, j > 0}, out);
  };
  add_windows(0, 0);
  if (!options_.keeps_overflow) return;
  // Every window with every other, in Hugging Face's order.
  for (size_t i = 1; i < first.count; ++i) {
    for (size_t j = 0; j < second.count; ++j) add_windows(i, j);
  }
  for (size_t j = 1; j < second.count; ++j) add_windows(0, j);
}

void RowMaker::add_row(size_t sample, std::span<const EncodedText, 2> texts,
                       std::array<bool, 2> is_later, Rows& out) const {
  for (const Item& item : items_) {
    const EncodedText text =
        item.sequence < 0 ? EncodedText{{&item.id, 1}} : texts[size_t(item.sequence)];
    out.ids.append(text.ids);
    for (size_t i = 0; options_.offsets && i < text.ids.size(); ++i)
      out.offsets.push_back(item.sequence < 0 ? Span{}
                            : i == 0          ? text.offsets[0].if_first
                                              : text.offsets[i].span);
    if (!options_.labels) continue;
    append_copies(out.sequences, text.ids.size(), item.sequence);
    const bool by_number =
        item.sequence >= 0 && is_later[uint8_t(item.sequence)] && !types_later_windows_;
    append_copies(out.types, text.ids.size(), by_number ? uint8_t(item.sequence) : item.type);
  }
  out.ends.push_back(int64_t(out.ids.size()));
  out.samples.push_back(int64_t(sample));
}

}  // namespace tokmill
