#include "lib/compat/fairseq/preprocess.hpp"

#include "formats/base/error.hpp"
#include "lib/compat/fairseq/alignments.hpp"
#include "lib/compat/fairseq/cleaning.hpp"
#include "lib/compat/fairseq/dictionary.hpp"
#include "lib/compat/fairseq/files.hpp"
#include "lib/compat/fairseq/sides.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/io/stream.hpp"

namespace tokmill {
namespace {

using Side = FairseqOptions::Side;
using Split = FairseqSplit;

constexpr int64_t kMostPadding = 1 << 20;

/// As Python's format(value, ".3") writes it.
std::string three_digits(double value) {
  const std::string text = fmt::format("{:.3g}", value);
  return text == "100" ? "1e+02" : text.find_first_of(".e") == text.npos ? text + ".0" : text;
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
      throw;  // The datasets that are already written need not be encoded again.
    } catch (const Error&) {
      outputs_.give_up();
      throw;
    }
  }

 private:
  FairseqResult write_all() {
    check_options();
    check_files();
    if (options_.clean) clean();
    if (!options_.tokenizer.name.empty()) load_tokenizer();
    std::vector<Dictionary> dictionaries;
    for (const Side* side : sides_) {
      if (dictionaries.empty() || !options_.joined_dictionary)
        dictionaries.push_back(make_dictionary(*side));
    }
    const auto dictionary_of = [&](const Side* side) -> const Dictionary& {
      return side == &options_.source ? dictionaries.front() : dictionaries.back();
    };
    for (const Side* side : sides_) check_replaceable(options_, *side, dictionary_of(side));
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
      save_dictionary(options_, *side, dictionary_of(side), outputs_, run_);
      result_.dictionaries.push_back(dictionary_path(options_, *side));
    }
    outputs_.publish();
    log(options_.dictionary_only ? "Wrote dictionaries to " + options_.folder
                                 : "Wrote preprocessed data to " + options_.folder);
    return std::move(result_);
  }

  bool is_raw() const { return options_.implementation == FairseqOptions::Implementation::kRaw; }
  Input train_input(const Side& side) const {
    return for_training(inputs_.open(with_language(options_.train_prefix, side.language)));
  }
  Input for_training(const Input& input) const {
    return cleaned_ ? cleaned_->in_place_of(input) : input;
  }

  void clean() {
    std::vector<Input> inputs;
    inputs.reserve(sides_.size());
    for (const Side* side : sides_) inputs.push_back(train_input(*side));
    const auto alignments = inputs_.find(options_.train_prefix + '.' + options_.align_suffix);
    if (alignments && !options_.align_suffix.empty()) inputs.push_back(inputs_.open(*alignments));
    if (!options_.align_file.empty()) inputs.push_back(inputs_.open(options_.align_file));
    cleaned_.emplace(inputs, sides_.size(), options_, run_);
    result_.dropped_pairs = cleaned_->dropped();
    log(fmt::format("[clean] {}: dropped {} of {} sents", options_.train_prefix,
                    cleaned_->dropped(), cleaned_->pairs()));
  }

  void log(const std::string& line) {
    const File file = File::for_appending(in_folder(options_, "preprocess.log"));
    file.write_at(file.status().size, one_line(line) + '\n');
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
    if (options_.clean && options_.train_prefix.empty())
      throw UsageError("--clean is for the training text, so it needs --trainpref");
    if (options_.clean && options_.only_source && options_.joined_dictionary &&
        options_.target.language != options_.source.language)
      throw UsageError("--clean cannot read the target for the dictionary with --only-source");
    if (!options_.encoding.empty() && is_raw())
      throw UsageError("--dataset-impl raw copies the text, so --encoding does not apply");
    if (options_.padding_factor > kMostPadding)
      throw UsageError("--padding-factor can be at most {}", kMostPadding);
    if (options_.tokenizer.name.empty() && options_.spelling)
      throw UsageError("--symbols needs --encode");
    if (!options_.tokenizer.name.empty() && is_raw())
      throw UsageError("--dataset-impl raw copies the text, so --encode does not apply");
  }

  void check_files() {
    check_dictionary_paths(options_, sides_);
    for (const Side* side : sides_) {
      for (const Split& split : splits_) {
        const std::string path = with_language(split.prefix, side->language);
        if (!options_.dictionary_only || inputs_.find(path)) outputs_.spare(inputs_.open(path));
      }
    }
    if (inputs_.find(options_.align_file)) outputs_.spare(inputs_.open(options_.align_file));
    create_folder(options_.folder);
  }

  void load_tokenizer() {
    const Tokenizer& tokenizer = source_.emplace(options_.tokenizer, run_).tokenizer();
    for (const std::string& path : source_->all_paths()) outputs_.spare(inputs_.open(path));
    const auto usual =
        tokenizer.is_byte_level() ? Symbols::Spelling::kIds : Symbols::Spelling::kPieces;
    symbols_ = Symbols(tokenizer, options_.spelling.value_or(usual));
  }

  Dictionary make_dictionary(const Side& side) const {
    const std::string& given = given_dictionary(options_, side);
    if (!given.empty()) return load_dictionary(given, task_);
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
    return Json::Array{
        spell_hash(hash), source_ ? source_->fingerprint() : "",
        options_.spelling ? Json(row_of(Symbols::kSpellings, *options_.spelling).name) : Json()};
  }

  void write_side(const Side& side, const Dictionary& dictionary) {
    const WordTable index = is_raw() ? WordTable() : index_of(dictionary);
    const IdType type =
        choose_id_type(DatasetFormat::kFairseq, dictionary.entries.size(), std::nullopt);
    const Json identity = identify(dictionary);
    const std::string language = language_name(side.language);
    for (const Split& split : splits_) {
      const Input input = split.name == "train"
                              ? train_input(side)
                              : inputs_.open(with_language(split.prefix, side.language));
      if (is_raw()) {
        copy(input, in_folder(options_, with_language(split.name + '.' + language_pair(options_),
                                                      side.language)));
        continue;
      }
      log(fmt::format("[{}] Dictionary: {} types", language, dictionary.entries.size()));
      const std::string prefix = dataset_prefix(options_, split.name, side.language);
      const auto make_source = [&] { return ids_by_dictionary(symbols_, index); };
      const TokenCounts counts = outputs_.write_lines(input, prefix, type, make_source, identity);
      const uint64_t replaced = counts.unknown_words;
      result_.datasets.push_back({input.name(), prefix, counts.documents, counts.tokens, replaced});
      const double percent = counts.tokens > 0 ? 100 * double(replaced) / double(counts.tokens) : 0;
      log(fmt::format(
          "[{}] {}: {} sents, {} tokens{} (by <unk>)", language, input.given_path(),
          counts.documents, counts.tokens,
          counts.documents > 0 ? fmt::format(", {}% replaced", three_digits(percent)) : ""));
      constexpr double kSuspectPercent = 20;
      if (percent > kSuspectPercent) {
        run_.warn(fmt::format(
            "{}: {:.0f}% of the tokens are unknown; is the dictionary the right one for this text, "
            "and was the text split into subwords in the same way?",
            input.given_path(), percent));
      }
    }
  }

  void copy(const Input& input, const std::string& path) {
    if (input.status.is_regular && input.status.size == 0 && !options_.force)
      refuse_to_empty_file(path);
    outputs_.write_file(path, Publisher::Role::kData, [&](OutputFile& file) {
      const auto stream = open_stream(*input.open());
      std::string block(size_t{1} << 20, '\0');
      for (uint64_t at = 0;;) {
        const size_t size = stream->read(block);
        if (size == 0) break;
        file.write_at(at, {block.data(), size});
        at += size;
      }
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
          prefix.empty() ? std::nullopt : inputs_.find(prefix + '.' + options_.align_suffix);
      if (!path) continue;
      const std::string output = dataset_prefix(options_, name + ".align", "");
      const auto make_source = [] { return ids_by_text(parse_alignments); };
      const Input input = name == "train" ? for_training(inputs_.open(*path)) : inputs_.open(*path);
      const TokenCounts counts =
          outputs_.write_lines(input, output, IdType::kUint32, make_source, "alignments");
      result_.datasets.push_back({*path, output, counts.documents, counts.tokens});
      log(fmt::format("[alignments] {}: parsed {} alignments", *path, counts.documents));
    }
  }

  void write_translations(const Dictionary& source, const Dictionary& target) {
    outputs_.write_file(in_folder(options_, "alignment." + language_pair(options_) + ".txt"),
                        Publisher::Role::kData, [&](OutputFile& file) {
                          write_aligned_words(for_training(inputs_.open(options_.align_file)),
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
  std::optional<CleanedCorpus> cleaned_;
  Symbols symbols_;
  mutable FairseqInputs inputs_{run_};  // It only remembers what it has found.
  FairseqOutputs outputs_{options_, run_};
  FairseqResult result_;
};

}  // namespace

FairseqResult fairseq_preprocess(const FairseqOptions& options, const RunOptions& run,
                                 const std::function<void(const std::string&)>& log) {
  return Preprocessor(options, run, log).run();
}

}  // namespace tokmill
