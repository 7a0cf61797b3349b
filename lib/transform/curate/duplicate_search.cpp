#include "lib/transform/curate/duplicate_search.hpp"

#include "lib/transform/curate/word_grams.hpp"

// A key's record is {hash, document}. The hash of a band is odd, and has no bytes. That of the ids
// is even, and has their size, and then the ids themselves or, if they are many, their offset.
//
// A pair's record is {document, the first document with that key}. If their ids are equal, it has
// no bytes. For a band, it has the numbers of the last few documents with that key.
namespace tokmill {
namespace {

constexpr size_t kWordsInShingle = 5;
constexpr uint64_t kMostCarriedIds = 256;  // In bytes.

/// Makes the keys and the signatures of blocks. For one thread.
class Signer {
 public:
  Signer(const DatasetText* text, MinHash::Bands bands, RecordSorter::Feeder& keys)
      : bands_(bands), keys_(keys) {
    if (text != nullptr) reader_.emplace(*text);
  }

  /// `first` is the number of the block's first document. Returns the signatures.
  std::string_view sign(size_t source, const DocumentBlock& block, uint64_t first) {
    signatures_.clear();
    for (size_t i = 0; i < block.size(); ++i) {
      add_exact_key(block.document(0, i), first + i);
      if (reader_) add_bands(source, block, i, first + i);
    }
    return bytes_of(signatures_);
  }

 private:
  void add_exact_key(const SourceDocument& ids, uint64_t number) {
    const bool is_carried = ids.extent.size <= kMostCarriedIds;
    record_.clear();
    record_.append(bytes_of_value(ids.extent.size));
    record_.append(is_carried ? ids.read(0, kMostCarriedIds, window_)
                              : bytes_of_value(ids.extent.offset));
    keys_.add({ids.hash(0) & ~uint64_t{1}, number}, view(record_));
  }

  void add_bands(size_t source, const DocumentBlock& block, size_t index, uint64_t number) {
    sample_.clear();
    reader_->read(source, block, index, [&](std::string_view text, bool is_last) {
      sample_.add(shingles_.add(text, is_last));
      if (is_last && shingles_.words() > 0 && shingles_.words() < kWordsInShingle)
        sample_.add({{shingles_.hash_of_all()}});
      return true;
    });
    const bool has_words = sample_.finish();
    signatures_.push_back(sample_.signature());
    for (size_t band = 0; has_words && band < bands_.count; ++band)
      keys_.add({sample_.hash_of_band(bands_, band) | 1, number}, "");
  }

  MinHash::Bands bands_;
  RecordSorter::Feeder& keys_;
  std::optional<TextReader> reader_;
  WordGrams shingles_{kWordsInShingle, Punctuation::kInWords};
  MinHash sample_;
  DatasetReader::Window window_;
  Buffer<char> record_;
  Buffer<MinHash::Signature> signatures_;
};

/// What is remembered of the documents so far that have one key. It is bounded, so that any number
/// of them takes linear time.
struct KeyGroup {
  static constexpr size_t kMostRecent = 3;
  static constexpr size_t kMostDistinct = 16;

  struct Distinct {
    uint64_t number;
    std::string record;
  };

  std::vector<Distinct> distinct;  ///< For ids. There are several only if their hashes collide.
  std::vector<uint64_t> members;   ///< For a band: the first, and the last few.
};

/// Makes pairs of sorted keys. For one thread.
class KeyMatcher {
 public:
  /// All share `carried`, for a key with more documents than one batch has.
  KeyMatcher(const SourceSet& sources, RecordSorter::Feeder& pairs, KeyGroup& carried, Seat& seat)
      : sources_(sources), pairs_(pairs), carried_(carried), seat_(seat) {}

  void match(const RecordSorter::Batch& batch) {
    const std::span<const RecordSorter::Record> records = batch.records;
    const bool is_part = batch.continues_major || !batch.ends_major;
    if (is_part) seat_.wait();
    group_ = batch.continues_major ? carried_ : KeyGroup();
    for (size_t i = 0; i < records.size(); ++i) {
      const uint64_t hash = records[i].key.major;
      if (i > 0 && hash != records[i - 1].key.major) {
        group_.distinct.clear();
        group_.members.clear();
        const bool is_alone = i + 1 < records.size() && records[i + 1].key.major != hash;
        if (is_alone) continue;
      }
      hash % 2 == 0 ? add_ids(records[i]) : add_band(records[i].key.minor);
    }
    if (is_part) carried_ = group_;
  }

 private:
  void add_ids(const RecordSorter::Record& record) {
    const uint64_t number = record.key.minor;
    for (const KeyGroup::Distinct& earlier : group_.distinct) {
      if (have_same_ids(earlier, number, record.bytes))
        return pairs_.add({number, earlier.number}, "");
    }
    if (group_.distinct.size() < KeyGroup::kMostDistinct)
      group_.distinct.push_back({number, std::string(record.bytes)});
  }

  void add_band(uint64_t number) {
    std::vector<uint64_t>& members = group_.members;
    if (!members.empty()) {
      const size_t recent = std::min(members.size(), KeyGroup::kMostRecent);
      pairs_.add({number, members.front()}, bytes_of(std::span(members).last(recent)));
    }
    if (members.size() > KeyGroup::kMostRecent) members.erase(members.begin() + 1);
    members.push_back(number);
  }

  bool have_same_ids(const KeyGroup::Distinct& earlier, uint64_t number, std::string_view record) {
    constexpr uint64_t kPiece = uint64_t{256} << 10;
    std::string_view other = earlier.record;
    const auto size = take_value<uint64_t>(record);
    if (take_value<uint64_t>(other) != size) return false;
    if (size <= kMostCarriedIds) return record == other;
    const auto read = [&](uint64_t document, std::string_view offset, uint64_t at,
                          Buffer<char>& to) {
      to.clear();
      sources_.reader(sources_.member(document).source)
          .append_bytes(load<uint64_t>(offset.data()) + at, std::min(kPiece, size - at), to);
      return view(to);
    };
    for (uint64_t at = 0; at < size; at += kPiece) {
      if (read(earlier.number, other, at, rooms_[0]) != read(number, record, at, rooms_[1]))
        return false;
    }
    return true;
  }

  const SourceSet& sources_;
  RecordSorter::Feeder& pairs_;
  KeyGroup& carried_;
  Seat& seat_;
  KeyGroup group_;
  Buffer<char> rooms_[2];
};

}  // namespace

MinHash::Signature SignatureFiles::read(uint64_t document) const {
  const auto file = size_t(std::ranges::upper_bound(firsts, document) - firsts.begin() - 1);
  MinHash::Signature signature;
  files[file].read_at((document - firsts[file]) * sizeof signature,
                      {reinterpret_cast<char*>(signature.data()), sizeof signature});
  return signature;
}

DuplicateSearch::DuplicateSearch(const SourceSet& sources, std::optional<double> threshold,
                                 const RunOptions& run)
    : sources_(sources), threshold_(threshold), run_(run) {
  if (threshold) bands_ = MinHash::Bands::for_threshold(*threshold);
}

RecordSorter::Shape DuplicateSearch::shape_of_keys(uint64_t documents) const {
  const Amount all = sources_.amount({0, sources_.documents()});
  const uint64_t mean_size = all.tokens * size_of(sources_.shape().type) / (all.documents + 1);
  const uint64_t in_record = sizeof(uint64_t) + std::min(mean_size, kMostCarriedIds / 2);
  return {.records = documents * (1 + bands_.count), .bytes = documents * in_record};
}

RecordSorter::Shape DuplicateSearch::shape_of_pairs(uint64_t documents) const {
  const uint64_t records = documents * (1 + bands_.count) / 2;
  return {std::max<uint64_t>(sources_.documents(), 1) - 1, records, records * sizeof(uint64_t)};
}

void DuplicateSearch::sign(DocumentRange range, const DatasetText* text,
                           const WriteSignatures& write, RecordSorter& keys) const {
  assert((text != nullptr) == threshold_.has_value());
  const std::vector<DocumentRange> ranges = sources_.ranges(range);
  for (size_t source = 0; source < sources_.size(); ++source) {
    if (ranges[source].begin == ranges[source].end) continue;
    const StoredDataset& dataset = sources_.datasets()[source];
    const OpenSource opened(
        dataset, text != nullptr ? layers_for_text(dataset) : std::vector<Layer>{kIdsLayer});
    opened.scan(ranges[source], run_, [&](Seat& seat) {
      return [&, signer = std::make_shared<Signer>(text, bands_, keys.feeder(seat.thread()))](
                 const DocumentBlock& block) {
        const uint64_t first = sources_.first_of(source) + block.first_number();
        const std::string_view signatures = signer->sign(source, block, first);
        if (!signatures.empty()) write((first - range.begin) * MinHash::kBins, signatures);
      };
    });
  }
}

void DuplicateSearch::match(RecordSorter& keys, RecordSorter& pairs) const {
  KeyGroup carried;
  keys.drain([&](Seat& seat) {
    return std::bind_front(
        &KeyMatcher::match,
        std::make_shared<KeyMatcher>(sources_, pairs.feeder(seat.thread()), carried, seat));
  });
}

void DuplicateSearch::judge(RecordSorter& pairs, const SignatureFiles& signatures,
                            SortedFile<Duplicate>& found) const {
  pairs.drain([&](Seat& seat) {
    return [&](const RecordSorter::Batch& batch) {
      assert(batch.ends_major && "a document has few pairs");
      std::vector<Duplicate> duplicates;
      for (std::span<const RecordSorter::Record> rest = batch.records; !rest.empty();) {
        size_t own = 1;
        while (own < rest.size() && rest[own].key.major == rest[0].key.major) ++own;
        if (const auto duplicate = judge_one(rest.first(own), signatures))
          duplicates.push_back(*duplicate);
        rest = rest.subspan(own);
      }
      seat.wait();
      found.append(duplicates);
    };
  });
  found.finish();
}

std::optional<Duplicate> DuplicateSearch::judge_one(std::span<const RecordSorter::Record> pairs,
                                                    const SignatureFiles& signatures) const {
  const uint64_t number = pairs.front().key.major;
  std::vector<uint64_t> candidates;
  for (const auto& [key, recent] : pairs) {
    if (recent.empty()) return Duplicate{number, key.minor, Duplicate::kExact};
    candidates.push_back(key.minor);
    for (std::string_view rest = recent; !rest.empty();)
      candidates.push_back(take_value<uint64_t>(rest));
  }
  std::ranges::sort(candidates);
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  const MinHash::Signature own = signatures.read(number);
  for (const uint64_t earlier : candidates) {
    const double similarity = MinHash::similarity(own, signatures.read(earlier));
    if (similarity >= threshold_) return Duplicate{number, earlier, similarity};
  }
  return std::nullopt;
}

}  // namespace tokmill
