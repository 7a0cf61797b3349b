#include "lib/compat/fairseq/dictionary.hpp"

#include <set>

#include "formats/base/error.hpp"
#include "lib/os/file.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kTaskSymbols[] = {"<mask>", "<cls>", "<sep>"};

/// Those that leave dictionaries as they are, each between spaces.
constexpr std::string_view kPlainTasks =
    " audio_finetuning audio_pretraining denoising dummy_lm dummy_masked_lm dummy_mt"
    " frm_text_to_speech hubert_pretraining language_modeling masked_lm multilingual_denoising"
    " multilingual_language_modeling multilingual_masked_lm multilingual_translation nlu_finetuning"
    " online_backtranslation semisupervised_translation sentence_ranking simul_speech_to_text"
    " simul_text_to_text span_masked_lm speech_to_speech speech_to_text speech_unit_modeling"
    " text_to_speech translation translation_from_pretrained_bart translation_lev"
    " translation_multi_simple_epoch ";

void pad(Dictionary& dictionary, int64_t factor) {
  std::set<std::string, std::less<>> taken;
  for (const Dictionary::Entry& entry : dictionary.entries) {
    if (entry.word.starts_with(Dictionary::kPadding)) taken.insert(entry.word);
  }
  for (size_t i = 0; factor > 1 && dictionary.entries.size() % size_t(factor) != 0; ++i) {
    std::string word = fmt::format("{}{:04}", Dictionary::kPadding, i);
    if (!taken.contains(word)) dictionary.entries.push_back({std::move(word), 0});
  }
}

/// A line's ids in a dictionary, and the end symbol.
class DictionaryEncoder final : public IdSource {
 public:
  DictionaryEncoder(const Symbols& symbols, const WordTable& index)
      : reader_(symbols), index_(index) {}

  void encode(DocumentBatch& batch, TokenBatch& out) override {
    reader_.read(batch);
    found_.recycle();
    index_.find(reader_.words, kNoToken, found_);
    out.clear();
    for (size_t i = 0, word = 0; i < reader_.ends.size(); ++i) {
      for (; word < reader_.ends[i]; ++word) {
        out.unknown_words += found_[word] == kNoToken;
        out.ids.push_back(found_[word] != kNoToken ? found_[word] : Dictionary::kUnknown);
      }
      out.ids.push_back(Dictionary::kEos);
      out.ends.push_back(out.ids.size());
    }
  }

 private:
  Symbols::Reader reader_;
  const WordTable& index_;
  Buffer<TokenId> found_;
};

}  // namespace

FairseqTask find_task(std::string_view name) {
  if (name == "cross_lingual_lm") return {1, 1};
  if (name == "legacy_masked_lm") return {3, 3};
  if (name == "translation_from_pretrained_xlm") return {0, 1};
  if (name == "sentence_prediction" || name == "sentence_prediction_adapters") return {0, 0, true};
  if (name.find(' ') == name.npos && kPlainTasks.find(fmt::format(" {} ", name)) != name.npos)
    return {};
  throw UsageError(
      "--task: fairseq 0.12 has no task {}, so what it does to the dictionary is unknown; "
      "if it does nothing, leave --task out",
      quote(name));
}

Dictionary load_dictionary(const std::string& path, const FairseqTask& task) {
  Dictionary dictionary({kTaskSymbols, task.symbols_when_loaded});
  const Buffer<char> text = read_file(path);
  with_place(path, [&] { dictionary.add_file(view(text)); });
  if (task.loading_adds_mask) dictionary.add(kTaskSymbols[0], 1);
  return dictionary;
}

Dictionary build_dictionary(WordCounter& counts, const FairseqTask& task, DictionaryLimits limits) {
  Dictionary dictionary({kTaskSymbols, task.symbols_when_built});
  std::vector<Dictionary::Entry>& entries = dictionary.entries;
  counts.drain(WordTable::Order::kByValue, uint64_t(std::max<int64_t>(limits.threshold, 1)),
               [&](WordTable::Entry word) {
                 if ((limits.most_words <= 0 || std::ssize(entries) < limits.most_words) &&
                     !dictionary.is_special(word.word))
                   entries.push_back({std::string(word.word), int64_t(word.value)});
               });
  pad(dictionary, limits.padding_factor);
  return dictionary;
}

WordTable index_of(const Dictionary& dictionary) {
  std::vector<WordTable::Entry> ids;
  ids.reserve(dictionary.entries.size());
  for (const Dictionary::Entry& entry : dictionary.entries) ids.push_back({entry.word, ids.size()});
  WordTable table;
  table.assign(ids);
  return table;
}

std::unique_ptr<IdSource> ids_by_dictionary(const Symbols& symbols, const WordTable& index) {
  return std::make_unique<DictionaryEncoder>(symbols, index);
}

}  // namespace tokmill
