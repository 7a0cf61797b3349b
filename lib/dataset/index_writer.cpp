#include "lib/dataset/index_writer.hpp"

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
  const size_t count = ends.size() - 1;
  const int id_bits = std::countr_zero(size_of(layout_.type));
  const auto length = [=](size_t i) { return (ends[i + 1] - ends[i]) >> id_bits; };
  if (run_.sequences != 1 || (ends.back() - ends.front()) >> id_bits > kLongestSequence) {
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
  const std::string header = layout_.header();
  file_.write_at(0, header);
  lengths_.flush();
  std::vector<Checksum> sums(stretches_in(layout_.sequences));
  std::vector<uint64_t> ids_before(sums.size() + 1);
  in_parallel(sums.size(), threads, [&](size_t stretch) {
    const Buffer<uint32_t> lengths = lengths_.read(stretch * kStretch, kStretch);
    sums[stretch] = Checksum::of(bytes_of(lengths));
    ids_before[stretch + 1] = std::reduce(lengths.begin(), lengths.end(), uint64_t{0});
  });
  std::partial_sum(ids_before.begin(), ids_before.end(), ids_before.begin());

  const bool lazy = layout_.format == DatasetFormat::kLazy;
  Checksum head = Checksum::of(header);
  for (size_t i = 0; !lazy && i < sums.size(); ++i) head.append(sums[i]);
  Arrays arrays(file_, head, threads);
  if (lazy) {
    // It first says where each sequence's dimensions start. Each has just one.
    arrays.append(layout_.sequences + 1, [](size_t stretch, std::span<uint64_t> values) {
      std::iota(values.begin(), values.end(), stretch * kStretch);
    });
  }
  append_offsets(arrays, ids_before);
  if (lazy) {
    arrays.append(layout_.sequences, [&](size_t stretch, std::span<uint64_t> values) {
      const Buffer<uint32_t> lengths = lengths_.read(stretch * kStretch, kStretch);
      std::copy(lengths.begin(), lengths.end(), values.begin());
    });
  }
  if (layout_.format == DatasetFormat::kMegatron) append_documents(arrays);
  file_.truncate(layout_.file_size());
  return finished_.emplace(arrays.written());
}

/// A lazy index also has the offset of the end.
void IndexWriter::append_offsets(Arrays& arrays, std::span<const uint64_t> ids_before) const {
  const size_t step = size_of(layout_.type) / layout_.offset_unit();
  arrays.append(layout_.sequences + (layout_.format == DatasetFormat::kLazy),
                [&](size_t stretch, std::span<uint64_t> offsets) {
                  const Buffer<uint32_t> lengths =
                      lengths_.read(stretch * kStretch, offsets.size() - 1);
                  uint64_t offset = offsets[0] = ids_before[stretch] * step;
                  uint64_t* to = offsets.data();
                  for (const uint32_t length : lengths) *++to = offset += length * step;
                });
}

/// Each document's first sequence, and then the number of sequences.
void IndexWriter::append_documents(Arrays& arrays) {
  struct Place {
    uint64_t run;
    uint64_t documents_left;  // In the run.
    uint64_t sequence;
  };
  runs_.push_back(run_);
  runs_.push_back({1, 0});
  runs_.flush();
  std::vector<Place> starts;  // Of the stretches.
  for (uint64_t index = 0, documents = 0, sequences = 0; index < runs_.size();) {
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
  arrays.append(layout_.documents + 1, [&](size_t stretch, std::span<uint64_t> values) {
    auto [first_run, documents_left, sequence] = starts[stretch];
    Buffer<Run> runs = runs_.read(first_run, kStretch);
    runs[0].documents = documents_left;
    for (const Run run : runs) {
      const size_t count = std::min(run.documents, values.size());
      for (uint64_t& value : values.first(count))
        value = std::exchange(sequence, sequence + run.sequences);
      values = values.subspan(count);
    }
  });
}

}  // namespace tokmill
