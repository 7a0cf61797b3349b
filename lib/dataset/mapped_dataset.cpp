#include "lib/dataset/mapped_dataset.hpp"

#include "formats/base/error.hpp"
#include "formats/dataset/ids.hpp"

namespace tokmill {
namespace {

void check_number(std::string_view noun, uint64_t number, uint64_t count) {
  if (number >= count) [[unlikely]]
    throw std::out_of_range(
        fmt::format("there is no {} {}: the dataset has {}", noun, int64_t(number), count));
}

}  // namespace

MappedDataset::MappedDataset(const DatasetReader& reader)
    : prefix_(reader.prefix()),
      layout_(reader.layout()),
      index_(reader.index()),
      data_(reader.data()),
      lengths_(index().data() + layout_.lengths_at()),
      offsets_(index().data() + layout_.offsets_at()),
      id_bits_(std::countr_zero(size_of(layout_.type))) {
  if (layout_.format == DatasetFormat::kLazy) {
    throw Error(
        "{} is in fairseq's lazy format, whose ids are not stored as they are; run: tokmill "
        "convert --format fairseq",
        prefix_);
  }
  if (layout_.sequences > 0) sequence(layout_.sequences - 1);  // Finds data that is cut short.
}

MappedDataset::Range MappedDataset::sequence(uint64_t number) const {
  check_number("sequence", number, layout_.sequences);
  const auto offset = load<uint64_t>(offsets_ + 8 * number);
  const uint64_t length = load<uint32_t>(lengths_ + 4 * number);
  const uint64_t begin = offset >> id_bits_;
  const uint64_t ids = data().size() >> id_bits_;
  if (begin << id_bits_ != offset || length > INT32_MAX || begin > ids || length > ids - begin)
      [[unlikely]] {
    throw Error(
        "{0}.idx: sequence {1} lies outside {0}.bin; the dataset is cut short or damaged, and "
        "tokmill verify tells more",
        prefix_, number);
  }
  return {begin, begin + length};
}

MappedDataset::Range MappedDataset::document(uint64_t number) const {
  check_number("document", number, layout_.documents);
  if (layout_.format != DatasetFormat::kMegatron) return {number, number + 1};
  const auto found = load<Range>(index().data() + layout_.documents_at() + 8 * number);
  if (found.begin > found.end || found.end > layout_.sequences)
    throw Error("{}.idx: the document array is damaged at document {}", prefix_, number);
  return found;
}

MappedDataset::Range MappedDataset::document_ids(uint64_t number) const {
  const auto [first, end] = document(number);
  Range ids = first < end ? sequence(first) : Range{};
  for (uint64_t i = first + 1; i < end; ++i) {
    const Range next = sequence(i);
    if (ids.end != next.begin) {
      throw Error("{}.idx: the sequences of document {} do not follow one another", prefix_,
                  number);
    }
    ids.end = next.end;
  }
  return ids;
}

size_t MappedDataset::copy(uint64_t number, std::span<int64_t> out, int64_t padding) const {
  const auto [begin, end] = sequence(number);
  const std::span<int64_t> ids = out.first(std::min(out.size(), end - begin));
  load_ids(data().substr(begin << id_bits_, ids.size() << id_bits_), layout_, ids);
  std::fill(ids.end(), out.end(), padding);
  return ids.size();
}

}  // namespace tokmill
