#include "lib/learn/phrases.hpp"

#include <atomic>
#include <filesystem>

#include "lib/learn/phrase_lists.hpp"

namespace tokmill {
namespace {

class PairSource final : public WordSource {
 public:
  PairSource(const PhraseSettings& settings, std::atomic<uint64_t>& total)
      : pairs_(settings), total_(total) {}

  void count(DocumentBatch& batch, WordCounter::Tally& tally) override {
    uint64_t total = 0;
    const std::function<void()> add = [&] {
      pairs_.add(words_, tally);
      total += words_.size();
      words_.clear();
    };
    for (const TextPart& part : batch.parts) {
      for_each_stretch(part.text, words_, add);
      add();
      pairs_.end_sentence();
    }
    total_ += total;
  }

 private:
  PairCounter pairs_;
  std::atomic<uint64_t>& total_;
  std::vector<std::string_view> words_;
};

/// The phrases to join, which have to be in memory.
class PhraseSet {
 public:
  explicit PhraseSet(const MemoryBudget& budget)
      : memory_(std::max<uint64_t>(budget.bytes, 1 << 20)) {}

  void add(std::string_view phrase) {
    if (table_.memory_with(1, phrase.size()) > memory_)
      throw Error(
          "the phrases to join do not fit in memory; raise --memory, --min-count or --threshold");
    table_.count({&phrase, 1});
  }
  const WordTable& table() const { return table_; }

 private:
  uint64_t memory_;
  WordTable table_;
};

struct JoinedLines final : BatchResult {
  JoinedLines(TextOutput& to, uint64_t& sum) : output(to), total(sum) {}

  void transfer(Transfer& transfer) override {
    transfer.array(text);
    transfer.value(joined);
  }
  void commit(const DocumentBatch& /*batch*/) override {
    output.text() += text;
    total += joined;
  }

  TextOutput& output;
  uint64_t& total;
  std::string text;
  uint64_t joined = 0;
};

class Joiner final : public CorpusWorker {
 public:
  Joiner(const WordTable& phrases, const PhraseSettings& settings)
      : phrases_(phrases), settings_(settings) {}

  Cutter* cutter() override { return nullptr; }
  void process(DocumentBatch& batch, BatchResult& result) override {
    auto& lines = static_cast<JoinedLines&>(result);
    lines.text.clear();
    lines.joined = 0;
    for (const TextPart& part : batch.parts) {
      if (part.broken) continue;
      lines.joined += join_phrases(part.text, phrases_, settings_, lines.text);
      lines.text += '\n';
    }
  }

 private:
  const WordTable& phrases_;
  const PhraseSettings& settings_;
};

CorpusCounts join_corpus(const CorpusPass& pass, const PhraseSet& phrases,
                         const PhraseSettings& settings, const MemoryBudget& budget,
                         TextOutput& output, uint64_t& joined) {
  const CorpusJob job{
      .make_worker = [&] { return std::make_unique<Joiner>(phrases.table(), settings); },
      .make_result = [&] { return std::make_unique<JoinedLines>(output, joined); },
      .errors = pass.errors,
      .folder = budget.folder};
  return run_corpus_job(job, pass.options, pass.inputs, pass.run);
}

void check_threshold(const PhraseSettings& settings) {
  if (settings.scoring == PhraseSettings::Scoring::kDefault && settings.threshold <= 0)
    throw UsageError("--threshold must be above 0");
  if (settings.scoring == PhraseSettings::Scoring::kNpmi && std::abs(settings.threshold) > 1)
    throw UsageError("--scoring npmi needs a --threshold from -1 to 1, such as 0.5");
}

/// Whether `path` is the output, or one of the files that go with it.
bool belongs_to(const std::string& output, const std::string& path) {
  namespace fs = std::filesystem;
  const std::string start = fs::weakly_canonical(fs::absolute(output));
  const std::string whole = fs::weakly_canonical(fs::absolute(path));
  if (!whole.starts_with(start)) return false;
  std::string_view rest = std::string_view(whole).substr(start.size());
  if (rest.starts_with(ErrorLog::kSuffix)) rest.remove_prefix(ErrorLog::kSuffix.size());
  return rest.empty() || rest == Publisher::kTemporary || rest == OutputLock::kSuffix;
}

void check_paths(const PhrasesOptions& options) {
  const std::string& output = options.common.output;
  int given = 0;
  for (const std::string& path : {options.joined, options.list, options.apply}) {
    if (path.empty()) continue;
    ++given;
    if (belongs_to(output, path) || belongs_to(path, output))
      throw UsageError("{} and -o name the same file, or one that the other needs", path);
  }
  if (given > 1) throw UsageError("choose one of --joined, --using and --apply");
}

std::vector<std::string> settings_files(const PhrasesOptions& options) {
  std::vector<std::string> paths = options.connector_files;
  paths.push_back(options.common.input.files_from);
  return paths;
}

/// What the two jobs share.
struct PhraseJob {
  const PhrasesOptions& options;
  std::vector<Input>& inputs;
  TextOutput& output;
  MemoryBudget budget;
  RunOptions run;
};

PhrasesResult join_listed(const PhraseJob& job, const std::string& list) {
  const auto& [options, inputs, output, budget, run] = job;
  PhrasesResult result{.list = list, .joined_path = options.common.output};
  PhraseSet phrases(budget);
  bool has_long_phrases = false;
  read_phrase_list(list, options.list.empty(), [&](std::string_view phrase) {
    phrases.add(phrase);
    has_long_phrases |= phrase.find('_') != phrase.rfind('_');
    ++result.phrases;
  });
  if (has_long_phrases && options.settings.connectors.empty()) {
    run.warn(list +
             " has phrases of more than two words, which are joined only with the "
             "--connector-words that found them");
  }
  result.corpus = join_corpus({options.common.input, inputs, run, output.errors()}, phrases,
                              options.settings, budget, output, result.joined);
  output.publish(result.corpus, options.common.force);
  return result;
}

/// Writes them to the output, and adds them to any `phrases`.
PhrasesResult find_in_corpus(const PhraseJob& job, PhraseSet* phrases) {
  const PhraseSettings& settings = job.options.settings;
  PhrasesResult result;
  WordCounter counter(job.budget, job.run.threads);
  std::atomic<uint64_t> words = 0;
  result.corpus =
      count_corpus([&] { return std::make_unique<PairSource>(settings, words); },
                   {job.options.common.input, job.inputs, job.run, job.output.errors()}, counter);
  find_phrases(counter, words, settings, job.budget.part(3),
               [&](std::string_view phrase, double score) {
                 job.output.text() += fmt::format("{} {}\n", phrase, score);
                 ++result.phrases;
                 if (phrases != nullptr) phrases->add(phrase);
               });
  return result;
}

PhrasesResult find_and_join(const PhraseJob& job, const std::string& path, bool may_hold_list,
                            const Print& print) {
  const LearningOptions& common = job.options.common;
  if (!are_all_files(job.inputs))
    throw UsageError("joining reads the corpus twice, which a pipe does not allow; give a file");
  TextOutput joined(path, job.inputs, settings_files(job.options), print, job.run);
  PhraseSet phrases(job.budget);
  PhrasesResult result = find_in_corpus(job, &phrases);
  RunOptions quiet = job.run;
  quiet.on_warning = nullptr;  // The first pass has given them.
  join_corpus({common.input, job.inputs, quiet}, phrases, job.options.settings, job.budget, joined,
              result.joined);
  // A corpus of short lines looks like a list too, and only its text tells a rerun apart.
  if (may_hold_list && !joined.repeats_earlier()) {
    throw UsageError(
        "{0} looks like a list of phrases, so it is not replaced; pass --using {0} to join "
        "those, or --joined {0} to write the corpus there",
        path);
  }
  TextOutput::publish_together({&joined, &job.output}, result.corpus, common.force);
  result.joined_path = path;
  return result;
}

}  // namespace

PhrasesResult write_phrases(const PhrasesOptions& options, const RunOptions& all_threads,
                            const Print& print) {
  const LearningOptions& common = options.common;
  check_threshold(options.settings);
  check_paths(options);
  std::vector<Input> inputs = list_inputs(common.input, all_threads);
  std::vector<std::string> also_read = settings_files(options);
  also_read.insert(also_read.end(), {options.list, options.apply});
  TextOutput output(common.output, inputs, also_read, print, all_threads);
  const MemoryBudget budget = common.memory.beside(common.output);
  const PhraseJob job{options, inputs, output, budget, within_budget(all_threads, budget)};

  if (!options.list.empty()) return join_listed(job, options.list);
  if (!options.joined.empty()) return find_and_join(job, options.joined, false, print);
  if (!options.apply.empty()) {
    const PhraseFile kind = classify_phrase_file(options.apply);
    if (kind == PhraseFile::kScored) return join_listed(job, options.apply);
    return find_and_join(job, options.apply, kind == PhraseFile::kListLike, print);
  }
  PhrasesResult result = find_in_corpus(job, nullptr);
  output.publish(result.corpus, common.force);
  return result;
}

}  // namespace tokmill
