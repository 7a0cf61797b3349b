#include "lib/compat/fairseq.hpp"

#include <fcntl.h>

#include "formats/base/error.hpp"
#include "lib/compat/fairseq_alignments.hpp"
#include "lib/compat/fairseq_dictionary.hpp"
#include "lib/compat/fairseq_files.hpp"
#include "lib/io/stream.hpp"

namespace tokmill {
namespace {

using Side = FairseqOptions::Side;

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

/// As Python's format(value, ".3") writes it.
std::string three_digits(double value) {
  const std::string text = fmt::format("{:.3g}", value);
  return text == "100" ? "1e+02" : text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

struct Split {
  std::string name;
  std::string prefix;
};

std::vector<Split> splits_of(const FairseqOptions& options) {
  std::vector<Split> splits;
  if (!options.train_prefix.empty()) splits.push_back({"train", options.train_prefix});
  for (auto [name, prefixes] :
       {Split{"valid", options.valid_prefixes}, Split{"test", options.test_prefixes}}) {
    for (size_t i = 0, at = 0; !prefixes.empty() && at <= prefixes.size(); ++i) {
      const size_t end = std::min(prefixes.find(',', at), prefixes.size());
      splits.push_back({i == 0 ? name : name + std::to_string(i), prefixes.substr(at, end - at)});
      at = end + 1;
    }
  }
  return splits;
}

class Preprocessor {
 public:
  Preprocessor(const FairseqOptions& options, const RunOptions& run,
               std::function<void(const std::string&)> log)
      : options_(options),
        run_(run),
        on_log_(std::move(log)),
        task_(find_task(options.task)),
        splits_(splits_of(options)) {
    sides_.push_back(&options.source);
    if (!options.only_source) sides_.push_back(&options.target);
  }

  FairseqResult run() {
    try {
      return write_all();
    } catch (const IoError&) {
      outputs_.keep_for_resuming();
      throw;
    }
  }

 private:
  FairseqResult write_all() {
    check_options();
    check_files();
    if (!options_.tokenizer.empty()) load_tokenizer();
    std::vector<Dictionary> dictionaries;
    for (const Side* side : sides_) {
      if (dictionaries.empty() || !options_.joined_dictionary)
        dictionaries.push_back(make_dictionary(*side));
    }
    const auto dictionary_of = [&](const Side* side) -> const Dictionary& {
      return side == &options_.source ? dictionaries.front() : dictionaries.back();
    };
    if (!options_.dictionary_only) {
      for (const Side* side : sides_) write_side(*side, dictionary_of(side));
      warn_of_unequal_sides();
      if (!options_.align_suffix.empty()) write_alignments();
      if (!options_.align_file.empty())
        write_translations(dictionaries.front(), dictionaries.back());
    }
    // In one order for all runs, so that two cannot each wait for the other's.
    std::stable_sort(sides_.begin(), sides_.end(),
                     [](auto* a, auto* b) { return a->language < b->language; });
    for (const Side* side : sides_) {
      outputs_.write_file(dictionary_path(*side),
                          [&](OutputFile& file) { file.write_at(0, dictionary_of(side).dump()); });
      result_.dictionaries.push_back(dictionary_path(*side));
    }
    outputs_.publish();
    log(options_.dictionary_only ? "Wrote dictionaries to " + options_.folder
                                 : "Wrote preprocessed data to " + options_.folder);
    return std::move(result_);
  }

  bool is_raw() const { return options_.implementation == FairseqOptions::Implementation::kRaw; }
  std::string dictionary_path(const Side& side) const {
    return in_folder(options_, with_language("dict", side.language) + ".txt");
  }
  Input train_input(const Side& side) const {
    return open_input(with_language(options_.train_prefix, side.language));
  }

  void log(const std::string& line) {
    const File file(in_folder(options_, "preprocess.log"), O_WRONLY | O_CREAT | O_APPEND);
    file.write_at(file.status().size, line + '\n');
    on_log_(line);
  }

  void check_options() const {
    if (options_.joined_dictionary && !options_.source.dictionary.empty() &&
        !options_.target.dictionary.empty()) {
      throw UsageError("--joined-dictionary takes --srcdict or --tgtdict, not both");
    }
    if (!options_.align_file.empty() &&
        (options_.train_prefix.empty() || (options_.only_source && !options_.joined_dictionary))) {
      throw UsageError("--alignfile needs --trainpref, and a dictionary for both languages");
    }
    if (options_.tokenizer.empty() && options_.spelling)
      throw UsageError("--symbols needs --encode");
    if (!options_.tokenizer.empty() && is_raw())
      throw UsageError("--dataset-impl raw copies the text, so --encode does not apply");
  }

  void check_files() const {
    for (const Side* side : sides_) {
      if (side->dictionary.empty() && status_of(dictionary_path(*side))) {
        throw Error(
            "{0} already exists, and will not be overwritten; remove it, choose another --destdir, "
            "or reuse it with --{1}dict {0}",
            dictionary_path(*side), side == &options_.source ? "src" : "tgt");
      }
      for (const Split& split : splits_) {
        if (!options_.dictionary_only) open_input(with_language(split.prefix, side->language));
      }
    }
    create_folder(options_.folder);
  }

  void load_tokenizer() {
    const Tokenizer& tokenizer = source_.emplace(options_.tokenizer).tokenizer();
    const auto usual =
        tokenizer.is_byte_level() ? Symbols::Spelling::kIds : Symbols::Spelling::kPieces;
    symbols_ = Symbols(tokenizer, options_.spelling.value_or(usual));
  }

  /// The file that a side's dictionary is loaded from, or an empty string if it is to be built.
  const std::string& given_dictionary(const Side& side) const {
    if (!options_.joined_dictionary) return side.dictionary;
    return options_.source.dictionary.empty() ? options_.target.dictionary
                                              : options_.source.dictionary;
  }

  Dictionary make_dictionary(const Side& side) const {
    if (!given_dictionary(side).empty()) return load_dictionary(given_dictionary(side), task_);
    if (options_.train_prefix.empty()) {
      throw UsageError("--trainpref is needed to build a dictionary, unless --{}dict gives one",
                       &side == &options_.source ? "src" : "tgt");
    }
    std::vector<Input> inputs{train_input(side)};
    if (options_.joined_dictionary && options_.target.language != side.language)
      inputs.push_back(train_input(options_.target));
    for (const Input& input : inputs) {
      if (input.status.is_regular || options_.dictionary_only) continue;
      throw Error("{}: a pipe cannot be read twice; give a file, or a dictionary", input.path);
    }
    RunOptions run = run_;
    if (!options_.dictionary_only && !is_raw()) run.on_warning = nullptr;  // The second pass warns.
    constexpr uint64_t kMemory = uint64_t{2} << 30;
    WordCounter counter({kMemory, options_.folder}, run.threads);
    count_corpus([&] { return symbols_.make_source(); }, {line_options(options_), inputs, run},
                 counter);
    return build_dictionary(counter, task_,
                            {side.threshold, side.most_words, options_.padding_factor});
  }

  /// All that bears on a line's ids.
  Json identify(const Dictionary& dictionary) const {
    uint64_t hash = 0;
    for (const Dictionary::Entry& entry : dictionary.entries) hash = hash_bytes(entry.word, hash);
    return Json::Array{spell_hash(hash), source_ ? source_->fingerprint() : "",
                       options_.spelling ? Json(int(*options_.spelling)) : Json()};
  }

  void write_side(const Side& side, const Dictionary& dictionary) {
    const WordTable index = is_raw() ? WordTable() : index_of(dictionary);
    const IdType type =
        choose_id_type(DatasetFormat::kFairseq, dictionary.entries.size(), std::nullopt);
    const Json identity = identify(dictionary);
    const std::string language = language_name(side.language);
    for (const Split& split : splits_) {
      const Input input = open_input(with_language(split.prefix, side.language));
      if (is_raw()) {
        copy(input, in_folder(options_, with_language(split.name + '.' + language_pair(options_),
                                                      side.language)));
        continue;
      }
      log(fmt::format("[{}] Dictionary: {} types", language, dictionary.entries.size()));
      const std::string prefix = dataset_prefix(options_, split.name, side.language);
      const auto make_source = [&] { return std::make_unique<DictionaryEncoder>(symbols_, index); };
      const TokenCounts counts =
          outputs_.write_lines(input, prefix, type, make_source, identity, run_);
      const uint64_t replaced = counts.unknown_words;
      result_.datasets.push_back({input.path, prefix, counts.documents, counts.tokens, replaced});
      const double percent = counts.tokens > 0 ? 100 * double(replaced) / double(counts.tokens) : 0;
      log(fmt::format(
          "[{}] {}: {} sents, {} tokens{} (by <unk>)", language, input.path, counts.documents,
          counts.tokens,
          counts.documents > 0 ? fmt::format(", {}% replaced", three_digits(percent)) : ""));
      constexpr double kSuspectPercent = 20;
      if (percent > kSuspectPercent) {
        run_.warn(fmt::format(
            "{}: {:.0f}% of the tokens are unknown; is the dictionary the right one for this text, "
            "and was the text split into subwords in the same way?",
            input.path, percent));
      }
    }
  }

  void copy(const Input& input, const std::string& path) {
    refuse_to_overwrite({&input, 1}, {path});
    outputs_.write_file(path, [&](OutputFile& file) {
      const auto stream = open_stream(File(input.path));
      std::string chunk(size_t{1} << 20, '\0');
      for (uint64_t at = 0, size = 0; (size = stream->read(chunk)) > 0; at += size)
        file.write_at(at, {chunk.data(), size});
    });
  }

  void warn_of_unequal_sides() const {
    for (size_t i = 0; !is_raw() && sides_.size() == 2 && i < splits_.size(); ++i) {
      const FairseqDataset& source = result_.datasets[i];
      const FairseqDataset& target = result_.datasets[splits_.size() + i];
      if (source.sentences == target.sentences) continue;
      run_.warn(fmt::format("{} has {} lines, but {} has {}; they are not a parallel corpus",
                            source.input, source.sentences, target.input, target.sentences));
    }
  }

  void write_alignments() {
    // fairseq does not split the lists at their commas here.
    for (const auto& [name, prefix] :
         {Split{"train", options_.train_prefix}, Split{"valid", options_.valid_prefixes},
          Split{"test", options_.test_prefixes}}) {
      const auto path =
          prefix.empty() ? std::nullopt : find_input(prefix + '.' + options_.align_suffix);
      if (!path) continue;
      const std::string output = dataset_prefix(options_, name + ".align", "");
      const auto make_source = [] { return ids_by_text(parse_alignments); };
      const TokenCounts counts = outputs_.write_lines(open_input(*path), output, IdType::kUint32,
                                                      make_source, "alignments", run_);
      result_.datasets.push_back({*path, output, counts.documents, counts.tokens});
      log(fmt::format("[alignments] {}: parsed {} alignments", *path, counts.documents));
    }
  }

  void write_translations(const Dictionary& source, const Dictionary& target) {
    outputs_.write_file(in_folder(options_, "alignment." + language_pair(options_) + ".txt"),
                        [&](OutputFile& file) {
                          write_aligned_words(open_input(options_.align_file),
                                              {train_input(options_.source), source},
                                              {train_input(options_.target), target}, symbols_,
                                              line_options(options_), file);
                        });
  }

  const FairseqOptions& options_;
  const RunOptions& run_;
  std::function<void(const std::string&)> on_log_;
  FairseqTask task_;
  std::vector<Split> splits_;
  std::vector<const Side*> sides_;
  std::optional<TokenizerSource> source_;
  Symbols symbols_;
  FairseqOutputs outputs_{options_};
  FairseqResult result_;
};

}  // namespace

FairseqResult fairseq_preprocess(const FairseqOptions& options, const RunOptions& run,
                                 const std::function<void(const std::string&)>& log) {
  return Preprocessor(options, run, log).run();
}

}  // namespace tokmill
