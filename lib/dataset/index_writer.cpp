#include "lib/dataset/index_writer.hpp"

#include <cassert>
#include <numeric>

#include "formats/base/error.hpp"
#include "lib/io/parallel.hpp"

namespace tokmill {
namespace {

/// How many values of an array one thread makes at a time.
constexpr uint64_t kStretch = 1 << 15;

size_t stretches_in(uint64_t values) { return (values + kStretch - 1) / kStretch; }

}  // namespace

/// Appends arrays of 64-bit values to what a file holds, and keeps the checksum of it all.
class IndexWriter::Arrays {
 public:
  Arrays(OutputFile& file, Checksum written, unsigned threads)
      : file_(file), written_(written), threads_(threads) {}

  /// `fill(stretch, values)` makes one stretch of the array, on any thread.
  template <typename Fill>
  void append(uint64_t size, Fill fill) {
    std::vector<Checksum> sums(stretches_in(size));
    in_parallel(sums.size(), threads_, [&](size_t stretch) {
      Buffer<uint64_t> values;
      values.resize(std::min(kStretch, size - stretch * kStretch));
      fill(stretch, std::span<uint64_t>(values));
      sums[stretch] = Checksum::of(bytes_of(values));
      file_.write_among_others(written_.size + stretch * kStretch * sizeof(uint64_t),
                               bytes_of(values));
    });
    for (const Checksum sum : sums) written_.append(sum);
  }

  Checksum written() const { return written_; }

 private:
  OutputFile& file_;
  Checksum written_;
  unsigned threads_;
};

IndexWriter::IndexWriter(Publisher& publisher, const std::string& stem, DatasetFormat format,
                         IdType type)
    : layout_{format, type},
      file_(publisher.open(stem + ".idx", Publisher::Role::kIndex)),
      scratch_(publisher.open(stem + ".documents", Publisher::Role::kScratch)),
      lengths_(format == DatasetFormat::kLazy ? scratch_ : file_, layout_.lengths_at()),
      runs_(scratch_, 0) {}

/// Adds as many of the longest sequences as fit in `length`, and returns the rest.
uint64_t IndexWriter::add_whole_sequences(uint64_t length) {
  if (layout_.format != DatasetFormat::kMegatron) {
    throw Error("a document of {} ids is too long for a fairseq index; cut it with --max-length",
                length);
  }
  for (; length > kLongestSequence; length -= kLongestSequence)
    lengths_.push_back(kLongestSequence);
  return length;
}

void IndexWriter::add_documents(std::span<const uint64_t> ends) {
  assert(!ends.empty() && !has_open_document());
  const size_t count = ends.size() - 1;
  const int id_bits = std::countr_zero(size_of(layout_.type));
  const auto length = [=](size_t i) { return (ends[i + 1] - ends[i]) >> id_bits; };
  const uint64_t all_ids = (ends.back() - ends.front()) >> id_bits;
  const bool just_extends_run = run_.sequences == 1 && all_ids <= kLongestSequence;
  if (!just_extends_run) {
    for (size_t i = 0; i < count; ++i) {
      add_sequence(length(i));
      end_document();
    }
    return;
  }
  lengths_.generate(count, [=](size_t i) { return uint32_t(length(i)); });
  layout_.sequences += count;
  layout_.documents += count;
  run_.documents += count;
}

Json IndexWriter::save() {
  assert(!has_open_document());
  return Json::Object{{"lengths", lengths_.save().to_json()},
                      {"runs", runs_.save().to_json()},
                      {"documents", layout_.documents},
                      {"run_documents", run_.documents},
                      {"run_sequences", run_.sequences}};
}

void IndexWriter::restore(const Json& state) {
  lengths_.restore(Checksum::from_json(state.at("lengths")));
  runs_.restore(Checksum::from_json(state.at("runs")));
  layout_.sequences = lengths_.size();
  layout_.documents = state.at("documents").count();
  run_ = {state.at("run_documents").count(), state.at("run_sequences").count()};
}

Checksum IndexWriter::finish(unsigned threads) {
  if (finished_) return *finished_;
  assert(!has_open_document());
  const std::string header = layout_.header();
  file_.write_at(0, header);
  lengths_.flush();
  const LengthSums sums = sum_lengths(threads);

  const bool is_lazy = layout_.format == DatasetFormat::kLazy;
  Checksum in_place = Checksum::of(header);
  if (!is_lazy) in_place.append(sums.checksum);
  Arrays arrays(file_, in_place, threads);
  if (is_lazy) {
    append_lazy_arrays(arrays, sums.ids_before);
  } else {
    append_offsets(arrays, sums.ids_before);
  }
  if (layout_.format == DatasetFormat::kMegatron) append_documents(arrays);

  assert(arrays.written().size == layout_.file_size());
  file_.truncate(layout_.file_size());
  finished_ = arrays.written();
  return *finished_;
}

IndexWriter::LengthSums IndexWriter::sum_lengths(unsigned threads) const {
  std::vector<Checksum> checksums(stretches_in(layout_.sequences));
  std::vector<uint64_t> ids(checksums.size() + 1);
  in_parallel(checksums.size(), threads, [&](size_t stretch) {
    const Buffer<uint32_t> lengths = lengths_.read(stretch * kStretch, kStretch);
    checksums[stretch] = Checksum::of(bytes_of(lengths));
    ids[stretch + 1] = std::reduce(lengths.begin(), lengths.end(), uint64_t{0});
  });
  LengthSums sums;
  for (const Checksum checksum : checksums) sums.checksum.append(checksum);
  std::partial_sum(ids.begin(), ids.end(), std::back_inserter(sums.ids_before));
  return sums;
}

void IndexWriter::append_lazy_arrays(Arrays& arrays, std::span<const uint64_t> ids_before) const {
  // Where each sequence's dimensions start. Each has just one.
  arrays.append(layout_.sequences + 1, [](size_t stretch, std::span<uint64_t> values) {
    std::iota(values.begin(), values.end(), stretch * kStretch);
  });
  append_offsets(arrays, ids_before);
  arrays.append(layout_.sequences, [&](size_t stretch, std::span<uint64_t> values) {
    const Buffer<uint32_t> lengths = lengths_.read(stretch * kStretch, kStretch);
    std::copy(lengths.begin(), lengths.end(), values.begin());
  });
}

void IndexWriter::append_offsets(Arrays& arrays, std::span<const uint64_t> ids_before) const {
  const size_t units_per_id = size_of(layout_.type) / layout_.offset_unit();
  const bool has_offset_of_end = layout_.format == DatasetFormat::kLazy;
  const auto fill = [&](size_t stretch, std::span<uint64_t> offsets) {
    const Buffer<uint32_t> lengths = lengths_.read(stretch * kStretch, offsets.size() - 1);
    uint64_t offset = ids_before[stretch] * units_per_id;
    uint64_t* to = offsets.data();
    *to = offset;
    for (const uint32_t length : lengths) {
      offset += length * units_per_id;
      ++to;
      *to = offset;
    }
  };
  arrays.append(layout_.sequences + has_offset_of_end, fill);
}

/// One pass over the runs, after which each stretch can be made by itself.
std::vector<IndexWriter::RunPlace> IndexWriter::find_stretches_in_runs() const {
  std::vector<RunPlace> starts;
  uint64_t index = 0;
  uint64_t documents = 0;  // Up to the end of the run.
  uint64_t sequences = 0;
  while (index < runs_.size()) {
    for (const Run run : runs_.read(index, kStretch)) {
      documents += run.documents;
      sequences += run.documents * run.sequences;
      while (starts.size() * kStretch < documents) {
        const uint64_t left = documents - starts.size() * kStretch;
        starts.push_back({index, left, sequences - left * run.sequences});
      }
      ++index;
    }
  }
  return starts;
}

/// Each document's first sequence, and then the number of sequences.
void IndexWriter::append_documents(Arrays& arrays) {
  runs_.push_back(run_);
  runs_.push_back({.documents = 1, .sequences = 0});  // It gives that last value.
  runs_.flush();
  const std::vector<RunPlace> starts = find_stretches_in_runs();
  arrays.append(layout_.documents + 1, [&](size_t stretch, std::span<uint64_t> values) {
    const RunPlace start = starts[stretch];
    Buffer<Run> runs = runs_.read(start.run, kStretch);
    runs[0].documents = start.documents_left;
    uint64_t sequence = start.sequence;
    for (const Run run : runs) {
      const size_t count = std::min(run.documents, values.size());
      for (uint64_t& value : values.first(count)) {
        value = sequence;
        sequence += run.sequences;
      }
      values = values.subspan(count);
    }
  });
}

}  // namespace tokmill
