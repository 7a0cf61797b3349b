#include "lib/transform/curate/gram_set.hpp"

#include "formats/dataset/origins.hpp"
#include "lib/transform/curate/word_grams.hpp"
#include "lib/transform/split_mix.hpp"

namespace tokmill {
namespace {

/// Up to six bits of a word of the filter, chosen by the low end of the hash.
uint64_t filter_bits(uint64_t hash) {
  constexpr size_t kPatterns = 1024;
  static constexpr auto kThreeBits = [] {
    std::array<uint64_t, 2 * kPatterns> patterns{};
    for (size_t i = 0; i < patterns.size(); ++i) {
      for (uint64_t draw = 0; std::popcount(patterns[i]) < 3; ++draw)
        patterns[i] |= uint64_t{1} << (split_mix(split_mix(0, i), draw) % 64);
    }
    return patterns;
  }();
  return kThreeBits[hash % kPatterns] | kThreeBits[kPatterns + hash / kPatterns % kPatterns];
}

/// What the batches share, in input order.
struct GramCollection {
  std::span<const Input> inputs;
  RecordSorter::Feeder& feeder;
  const File& places;
  GramSet::Counts& counts;
  uint64_t places_size = 0;
};

struct HashedTexts final : BatchResult {
  explicit HashedTexts(GramCollection& shared) : all(shared) {}

  void transfer(Transfer& transfer) override {
    transfer.array(hashes);
    transfer.array(ends);
  }
  bool needs_parts() const override { return true; }

  void commit(const DocumentBatch& batch) override {
    const std::string path =
        batch.member.number > 0 ? batch.member.name : all.inputs[batch.input].name();
    Buffer<char> places;
    Buffer<char> entry;
    for (size_t i = 0, begin = 0; i < ends.size(); begin = ends[i++]) {
      if (batch.parts[i].broken) continue;
      ++all.counts.texts;
      all.counts.short_texts += begin == ends[i];
      if (begin == ends[i]) continue;
      for (size_t j = begin; j < ends[i]; ++j)
        all.feeder.add({hashes[j], all.places_size + places.size()}, "");
      entry.clear();
      Origin{.line = batch.first_line + batch.parts[i].line, .path = path}.append_to(entry);
      places.append(bytes_of_value(uint32_t(entry.size())));
      places.append(entry);
    }
    all.counts.grams += hashes.size();
    all.places.write_at(all.places_size, view(places));
    all.places_size += places.size();
  }

  GramCollection& all;
  Buffer<uint64_t> hashes;
  std::vector<size_t> ends;  ///< In those, for each part.
};

class TextHasher final : public CorpusWorker {
 public:
  explicit TextHasher(const GramSet::Options& options)
      : normalizer_(options.normalizer), grams_(options.n, Punctuation::kBetweenWords) {}

  Cutter* cutter() override { return nullptr; }

  void process(DocumentBatch& batch, BatchResult& batch_result) override {
    auto& result = static_cast<HashedTexts&>(batch_result);
    result.hashes.recycle();
    result.ends.clear();
    for (const TextPart& part : batch.parts) {
      if (!part.text.empty())
        add_text(normalizer_.apply({part.text}, Start::kDocument, scratch_).bytes, result.hashes);
      result.ends.push_back(result.hashes.size());
    }
  }

 private:
  void add_text(std::string_view text, Buffer<uint64_t>& hashes) {
    constexpr size_t kPiece = size_t{64} << 10;
    const size_t start = hashes.size();
    while (text.size() > kPiece) {
      const size_t size = utf8::previous(text, kPiece);
      hashes.append(grams_.add(text.substr(0, size), false));
      text.remove_prefix(size);
    }
    hashes.append(grams_.add(text, true));
    // The sorter holds equal records together, and a huge text may repeat itself.
    if (hashes.size() - start < kPiece) return;
    std::sort(hashes.begin() + start, hashes.end());
    hashes.set_end(std::unique(hashes.begin() + start, hashes.end()));
  }

  const Normalizer& normalizer_;
  Normalizer::Scratch scratch_;
  WordGrams grams_;
};

}  // namespace

GramSet::GramSet(const Options& options, std::span<const Input> inputs, const RunOptions& run)
    : places_(File::temporary(options.budget.folder)), entries_(options.budget.folder) {
  constexpr uint64_t kBytesInWord = 6;
  uint64_t size = 0;
  for (const Input& input : inputs) size += input.status.size;
  RecordSorter sorter(options.budget, run.threads, {.records = size / kBytesInWord});
  GramCollection collection{inputs, sorter.feeder(0), places_, counts_};
  CorpusJob job{[&] { return std::make_unique<TextHasher>(options); },
                [&] { return std::make_unique<HashedTexts>(collection); }};
  job.folder = options.budget.folder;
  InputOptions reading = options.reading;
  reading.needs_lines = true;
  counts_.corpus = run_corpus_job(job, reading, inputs, run);

  // With four bytes for each, the filter lets about one other hash in 5,000 pass.
  index(sorter, std::min(4 * counts_.grams, options.budget.bytes / 4));
}

void GramSet::index(RecordSorter& sorted, uint64_t filter_size) {
  filter_ = Table<uint64_t>(std::max<uint64_t>(filter_size / sizeof(uint64_t), 1 << 12));
  sorted.drain([&](Seat& seat) {
    return [&](const RecordSorter::Batch& batch) {
      if (batch.continues_major) return;
      Buffer<Entry> firsts;
      for (const RecordSorter::Record& record : batch.records) {
        if (firsts.empty() || firsts.back().key != record.key.major)
          firsts.push_back({record.key.major, record.key.minor});
      }
      seat.wait();
      for (const Entry& entry : firsts) filter_[word_of(entry.key)] |= filter_bits(entry.key);
      entries_.append(firsts);
    };
  });
  entries_.finish();
}

std::optional<GramSet::Hit> GramSet::find_any(std::span<const uint64_t> hashes,
                                              Reader& reader) const {
  constexpr size_t kAhead = 32;
  for (size_t i = 0; i < std::min(kAhead, hashes.size()); ++i)
    __builtin_prefetch(&filter_[word_of(hashes[i])]);
  for (size_t i = 0; i < hashes.size(); ++i) {
    if (i + kAhead < hashes.size()) __builtin_prefetch(&filter_[word_of(hashes[i + kAhead])]);
    if ((~filter_[word_of(hashes[i])] & filter_bits(hashes[i])) != 0) [[likely]]
      continue;
    if (const Entry* entry = reader.find(hashes[i])) return Hit{i, entry->place};
  }
  return std::nullopt;
}

Buffer<char> GramSet::read_place(uint64_t place) const {
  char size[sizeof(uint32_t)];
  places_.read_at(place, size);
  Buffer<char> entry;
  entry.resize(load<uint32_t>(size));
  places_.read_at(place + sizeof size, entry);
  return entry;
}

}  // namespace tokmill
