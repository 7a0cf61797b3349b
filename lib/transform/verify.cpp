#include "lib/transform/verify.hpp"

#include <atomic>
#include <map>

#include "formats/base/error.hpp"
#include "lib/dataset/names.hpp"
#include "lib/dataset/range_dealer.hpp"
#include "lib/io/checksum.hpp"
#include "lib/io/parallel.hpp"

namespace tokmill {
namespace {

/// Without sign, so that a negative id is a very high one.
template <typename T>
uint64_t highest_of(std::string_view bytes) {
  T highest = 0;
  for (size_t at = 0; at + sizeof(T) <= bytes.size(); at += sizeof(T))
    highest = std::max(highest, load<T>(&bytes[at]));
  return highest;
}

uint64_t highest_of(std::string_view bytes, size_t id_size) {
  switch (id_size) {
    case 1: return highest_of<uint8_t>(bytes);
    case 2: return highest_of<uint16_t>(bytes);
    case 4: return highest_of<uint32_t>(bytes);
    default: return highest_of<uint64_t>(bytes);
  }
}

class Verifier {
 public:
  Verifier(const StoredDataset& dataset, uint64_t vocabulary_size, const RunOptions& run)
      : dataset_(dataset), layout_(dataset.layout), vocabulary_size_(vocabulary_size), run_(run) {
    end_ = highest_value(layout_.type) + 1;
    if (vocabulary_size > 0) end_ = std::min(end_, vocabulary_size + uint64_t(layout_.id_bias()));
  }

  Verified run() {
    for (const Layer& layer : dataset_.layers) {
      if (has_index(layout_.format))
        check_index(DatasetReader(dataset_.open(layer).prefix), run_.threads);
    }
    dataset_.check_sizes();
    std::map<std::string, uint32_t> sums;
    for (const StoredDataset::Part& part : dataset_.parts) {
      sums[part.path] = read(File(part.path), part.offset).crc32;
      ids_before_ += part.size / size_of(layout_.type);
    }
    Verified result{.checked_sums = dataset_.manifest.has_value()};
    if (ids_before_ > 0) result.highest_id = int64_t(highest_) - layout_.id_bias();
    if (!dataset_.manifest) return result;

    for (const Manifest::Output& output : dataset_.manifest->outputs) {
      const File file(dataset_.prefix + output.suffix);
      const uint32_t sum =
          sums.contains(file.name()) ? sums[file.name()] : read(file, std::nullopt).crc32;
      if (sum == output.crc32) continue;
      throw Error(
          "{}: its checksum is {:08x}, but the manifest says {:08x}; the file is damaged, or was "
          "changed",
          file.name(), sum, output.crc32);
    }
    check_count("tokens", dataset_.ids());
    if (has_index(layout_.format)) check_count("sequences", layout_.sequences);
    check_no_strays();
    return result;
  }

 private:
  struct Stretch {
    Checksum sum;
    uint64_t highest = 0;
  };

  /// Sums a file, and checks any ids that start at `ids_at`. Each thread takes one stretch.
  Checksum read(const File& file, std::optional<uint64_t> ids_at) {
    constexpr uint64_t kBlock = uint64_t{128} << 10;
    const uint64_t begin = ids_at.value_or(0);
    const uint64_t size = file.status().size;
    const uint64_t blocks = (size - begin + kBlock - 1) / kBlock;
    std::vector<Stretch> stretches(std::min<uint64_t>(run_.threads, blocks));
    in_parallel(stretches.size(), [&](size_t i) {
      Stretch& stretch = stretches[i];
      Buffer<char> bytes;
      for (uint64_t block = blocks * i / stretches.size();
           block < blocks * (i + 1) / stretches.size(); ++block) {
        bytes.resize(std::min(kBlock, size - begin - block * kBlock));
        file.read_at(begin + block * kBlock, bytes);
        stretch.sum.append(view(bytes));
        if (!ids_at) continue;
        stretch.highest = std::max(stretch.highest, highest_of(view(bytes), size_of(layout_.type)));
        if (stretch.highest >= end_ || layout_.id_bias() > 0)
          check_each(file, view(bytes), block * kBlock);
        done_ += bytes.size();
        if (i == 0) run_.progress(done_, dataset_.ids() * size_of(layout_.type));
      }
    });
    std::string header(begin, '\0');
    file.read_at(0, header);
    Checksum sum = Checksum::of(header);
    for (const Stretch& stretch : stretches) {
      sum.append(stretch.sum);
      highest_ = std::max(highest_, stretch.highest);
    }
    return sum;
  }

  void check_each(const File& file, std::string_view bytes, uint64_t offset) const {
    const size_t id_size = size_of(layout_.type);
    for (size_t at = 0; at < bytes.size(); at += id_size) {
      const int64_t stored = read_id(&bytes[at], layout_.type);
      if (stored >= layout_.id_bias() && uint64_t(stored) < end_) continue;
      const auto id = int64_t(uint64_t(stored) - uint64_t(layout_.id_bias()));
      throw Error(
          "{}: {} has the id {}, {}", file.name(), place_of(offset + at), id,
          id < 0 ? "which is negative"
                 : fmt::format("which is out of range for a vocabulary of {}", vocabulary_size_));
    }
  }

  std::string place_of(uint64_t offset) const {
    if (!has_index(layout_.format))
      return fmt::format("token {}", ids_before_ + offset / size_of(layout_.type));
    uint64_t before = 0;
    DatasetReader(dataset_.prefix)
        .for_each_sequence(0, layout_.sequences, [&](DatasetReader::Sequence sequence) {
          before += sequence.offset <= offset;
        });
    return fmt::format("sequence {}, at byte {},", before - 1, offset);
  }

  /// A trainer would take them for part of the dataset.
  void check_no_strays() const {
    const UnlistedFiles unlisted = find_unlisted(dataset_.prefix, *dataset_.manifest);
    for (const std::string& suffix : unlisted.doubtful) {
      run_.warn(fmt::format(
          "the manifest does not list {}, which may be a stray file from an earlier dataset",
          dataset_.prefix + suffix));
    }
    for (const auto* strays : {&unlisted.numbered, &unlisted.layers, &unlisted.in_folder}) {
      if (strays->empty() || (strays == &unlisted.in_folder && !is_foreign(layout_.format)))
        continue;
      throw Error(
          "the manifest does not list {}; remove such stray files, which may be left from an "
          "earlier dataset",
          describe_files(dataset_.prefix, *strays));
    }
  }

  void check_count(std::string_view name, uint64_t found) const {
    if (const uint64_t listed = dataset_.manifest->counts[name].count_or(found); listed != found)
      throw Error("{}: it has {} {}, but the manifest says {}", dataset_.prefix, found, name,
                  listed);
  }

  const StoredDataset& dataset_;
  const IndexLayout& layout_;
  uint64_t vocabulary_size_;
  const RunOptions& run_;
  uint64_t end_;  // Of the values that may be stored.
  uint64_t highest_ = 0;
  uint64_t ids_before_ = 0;
  std::atomic<uint64_t> done_ = 0;
};

}  // namespace

Verified verify(const StoredDataset& dataset, uint64_t vocabulary_size, const RunOptions& run) {
  return Verifier(dataset, vocabulary_size, run).run();
}

}  // namespace tokmill
