#include "lib/transform/decode.hpp"

#include <cassert>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "formats/dataset/ids.hpp"
#include "lib/dataset/stored_dataset.hpp"
#include "lib/io/turns.hpp"
#include "lib/transform/dataset_tokenizer.hpp"

namespace tokmill {
namespace {

/// A negative bound counts from the end.
uint64_t resolve_bound(int64_t bound, uint64_t count) {
  const int64_t from_start = bound < 0 ? bound + int64_t(count) : bound;
  return uint64_t(std::clamp<int64_t>(from_start, 0, int64_t(count)));
}

/// Deals out a range of sequences, in stretches of about the same size.
class SequenceDealer {
 public:
  struct Stretch {
    uint64_t first = 0;
    std::vector<DatasetReader::Sequence> sequences;
    uint64_t ids = 0;
  };

  SequenceDealer(const DatasetReader& dataset, uint64_t first, uint64_t last)
      : dataset_(dataset), next_(first), last_(last) {}

  /// False at the end. A sequence that is not sound is an Error once all before it have been dealt.
  bool next(Stretch& stretch) {
    constexpr uint64_t kIds = uint64_t{64} << 10;
    if (at_ == listed_.size()) list_more();
    if (at_ == listed_.size() && failure_) std::rethrow_exception(failure_);
    stretch.first = next_;
    stretch.sequences.clear();
    for (stretch.ids = 0; at_ < listed_.size() && stretch.ids < kIds; ++at_) {
      stretch.sequences.push_back(listed_[at_]);
      stretch.ids += listed_[at_].length;
    }
    next_ += stretch.sequences.size();
    return !stretch.sequences.empty();
  }

 private:
  void list_more() {
    constexpr uint64_t kListed = uint64_t{16} << 10;
    listed_.clear();
    at_ = 0;
    if (failure_) return;
    try {
      dataset_.for_each_sequence(next_, std::min(last_, next_ + kListed),
                                 [&](auto sequence) { listed_.push_back(sequence); });
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
  }

  const DatasetReader& dataset_;
  uint64_t next_;
  uint64_t last_;
  std::vector<DatasetReader::Sequence> listed_;
  size_t at_ = 0;
  std::exception_ptr failure_;
};

/// Makes the text of one stretch after another.
struct Speller {
  const DatasetReader& dataset;
  const std::optional<DatasetReader>& masks;
  const DatasetDecoder::Spell& spell;
  uint64_t first_of_range;
  DatasetReader::Window window;
  Buffer<int64_t> ids;
  DatasetReader::Window mask_window;
  Buffer<int64_t> mask;
  std::string text;

  /// Returns any failure, and leaves the text of the sequences before it.
  std::exception_ptr spell_all(const SequenceDealer::Stretch& stretch) {
    text.clear();
    uint64_t number = stretch.first;
    for (const DatasetReader::Sequence stored : stretch.sequences) {
      const size_t sound = text.size();
      try {
        ids.resize(stored.length);
        dataset.read_ids(stored, ids, window);
        if (masks) {
          mask.resize(stored.length);
          masks->read_ids({stored.offset / size_of(dataset.layout().type), stored.length}, mask,
                          mask_window);
        }
        spell({number, ids, number == first_of_range, mask}, text);
      } catch (const Error&) {
        text.resize(sound);
        return std::current_exception();
      }
      ++number;
    }
    return nullptr;
  }
};

}  // namespace

DatasetDecoder::DatasetDecoder(const DecodeOptions& options, const RunOptions& run)
    : options_(options), run_(run), dataset_(options.prefix) {
  const uint64_t count = dataset_.layout().sequences;
  if (options.first && *options.first > 0 && uint64_t(*options.first) >= count) {
    throw UsageError("--range starts at {}, but the dataset has {} sequences", *options.first,
                     count);
  }
  if (options.with_mask && status_of(dataset_.prefix() + kMaskLayer.stem() + ".idx")) {
    const StoredDataset stored(dataset_.prefix());
    if (stored.has(kMaskLayer)) mask_.emplace(stored.open(kMaskLayer).prefix);
  }
  if (options.only_ids) return;
  if (options.dictionary && options.tokenizer.name.empty()) return;
  source_ = find_tokenizer(options.tokenizer, dataset_.prefix(), run, "--dict FILE or --ids");
  if (options.dictionary) tokens_ = tokens_for(*options.dictionary, source_->tokenizer());
  if (!options.dictionary && may_need_dictionary(dataset_, *source_)) {
    run.warn(
        "if fairseq-preprocess made this dataset, its ids are those of a dictionary, not the "
        "tokenizer's, and this text is wrong; pass --dict FILE too");
  }
}

void DatasetDecoder::print_all(const Spell& spell,
                               const std::function<void(std::string_view)>& print) {
  const uint64_t count = dataset_.layout().sequences;
  const uint64_t first = resolve_bound(options_.first.value_or(0), count);
  const uint64_t last = std::max(first, resolve_bound(options_.last.value_or(INT64_MAX), count));
  const double bytes = double(dataset_.data_size()) * double(last - first) / double(count + 1);
  if (source_ && bytes > 16.0 * source_->tokenizer().vocabulary_size()) {
    if (auto table = TextTable::of(source_->tokenizer())) table_.emplace(std::move(*table));
  }

  SequenceDealer dealer(dataset_, first, last);
  Speller for_huge{dataset_, mask_, spell, first};  // One thread at a time holds a huge sequence.
  take_turns(run_.threads, [&](Seat& seat) {
    SequenceDealer::Stretch stretch;
    Speller own{dataset_, mask_, spell, first};
    while (seat.take([&] { return dealer.next(stretch); })) {
      const bool is_huge = stretch.ids > (uint64_t{400} << 10);
      if (is_huge) seat.wait();
      Speller& speller = is_huge ? for_huge : own;
      const std::exception_ptr failure = speller.spell_all(stretch);
      seat.wait();
      print(speller.text);
      if (failure) std::rethrow_exception(failure);
    }
  });
}

void DatasetDecoder::append_text(Sequence sequence, std::string& out) const {
  assert(!options_.only_ids);
  if (!options_.dictionary) return decode_tokens(sequence, out);
  const std::vector<std::string_view> words = look_up_words(sequence);
  if (!source_) {
    out += join(words, " ");
    return;
  }
  std::vector<int64_t> tokens;
  tokens.reserve(words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    tokens.push_back(tokens_[size_t(sequence.ids[i])]);
    if (tokens.back() != kNoToken) continue;
    throw Error("sequence {} has {}, which is no token of the tokenizer; leave out -t",
                sequence.number, quote(words[i]));
  }
  decode_tokens({sequence.number, tokens}, out);
}

/// A decoder may treat a text's start otherwise, so each run is decoded after the token before it.
std::vector<Span> DatasetDecoder::find_trained(Sequence sequence, std::string_view text) const {
  const auto size_of_text = [&](size_t first, size_t last) {
    std::string part;
    append_text({sequence.number, sequence.ids.subspan(first, last - first)}, part);
    return part.size();
  };
  std::vector<Span> spans;
  size_t at = 0;
  for (size_t first = 0, last = 0; first < sequence.ids.size(); first = last) {
    while (last < sequence.ids.size() && sequence.mask[last] == sequence.mask[first]) ++last;
    const size_t lead = first - std::min<size_t>(first, 1);
    const size_t with_lead = size_of_text(lead, last);
    const size_t size = with_lead - std::min(with_lead, size_of_text(lead, first));
    size_t end = last == sequence.ids.size() ? text.size() : std::min(at + size, text.size());
    while (end < text.size() && utf8::is_continuation(text[end])) ++end;
    if (sequence.mask[first] != 0) spans.push_back({uint32_t(at), uint32_t(end)});
    at = end;
  }
  return spans;
}

void DatasetDecoder::decode_tokens(Sequence sequence, std::string& out) const {
  const Tokenizer& tokenizer = source_->tokenizer();
  if (const int64_t* id = find_id_beyond(sequence.ids, tokenizer.vocabulary_size())) {
    throw Error(
        "sequence {} has the id {}, but the tokenizer's ids end at {}; is it the right one?",
        sequence.number, *id, tokenizer.vocabulary_size() - 1);
  }
  if (table_ && table_->decode(sequence.ids, out)) return;
  tokenizer.decode(std::vector<TokenId>(sequence.ids.begin(), sequence.ids.end()), out);
}

/// Without the end symbol.
std::vector<std::string_view> DatasetDecoder::look_up_words(Sequence sequence) const {
  const auto& entries = options_.dictionary->entries;
  std::span<const int64_t> ids = sequence.ids;
  if (!ids.empty() && ids.back() == Dictionary::kEos) ids = ids.first(ids.size() - 1);
  std::vector<std::string_view> words;
  for (const int64_t id : ids) {
    if (id < 0 || size_t(id) >= entries.size()) {
      throw Error(
          "sequence {} has the id {}, but the dictionary has {} symbols; is it the right one?",
          sequence.number, id, entries.size());
    }
    words.push_back(entries[size_t(id)].word);
  }
  return words;
}

}  // namespace tokmill
