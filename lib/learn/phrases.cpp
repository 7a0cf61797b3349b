#include "lib/learn/phrases.hpp"

#include <atomic>

#include "formats/base/strings.hpp"
#include "lib/io/stream.hpp"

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
  explicit PhraseSet(uint64_t memory) : memory_(memory) {}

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
                         const PhraseSettings& settings, TextOutput& output, uint64_t& joined) {
  return run_corpus_job(
      {[&] { return std::make_unique<Joiner>(phrases.table(), settings); },
       [&] { return std::make_unique<JoinedLines>(output, joined); }, pass.errors},
      pass.options, pass.inputs, pass.run);
}

/// The phrase of a line as write_phrases() writes it, or else an empty view.
std::string_view phrase_of(std::string_view line) {
  const std::string_view phrase = line.substr(0, line.find(' '));
  const std::string_view number = line.substr(std::min(phrase.size() + 1, line.size()));
  double score = 0;
  const auto [end, error] = std::from_chars(number.begin(), number.end(), score);
  return error == std::errc() && end == number.end() && phrase.find('_') != phrase.npos ? phrase
                                                                                        : "";
}

/// How many phrases the file lists. 0 if it is no such list.
uint64_t read_list(const PhrasesOptions& options, const RunOptions& run, PhraseSet& phrases) {
  const std::string& path = options.apply;
  const auto status = status_of(path);
  if (!status || !status->is_regular) return 0;
  constexpr size_t kChunk = size_t{64} << 10;
  const std::unique_ptr<Stream> stream = open_stream(File(path));
  Buffer<char> text;
  if (stream->append_to(text, kChunk) == 0)
    throw Error("{} is empty, so it lists no phrase; remove it if the joined corpus is to go there",
                path);
  if (phrase_of(trim(view(text).substr(0, view(text).find('\n')))).empty()) return 0;
  while (stream->append_to(text, kChunk) > 0) {
  }
  uint64_t count = 0;
  bool lacks_connectors = false;
  for_each_line(view(text), [&](std::string_view line, size_t number) {
    if (line.empty()) return;
    const std::string_view phrase = phrase_of(line);
    if (phrase.empty())
      throw Error("{}:{}: this starts as a list of phrases, but has {}; mend or remove the file",
                  path, number, quote(line));
    phrases.add(phrase);
    lacks_connectors |=
        options.settings.connectors.empty() && phrase.find('_') != phrase.rfind('_');
    ++count;
  });
  if (lacks_connectors)
    run.warn(path +
             " has phrases of more than two words, which are joined only with the "
             "--connector-words that found them");
  return count;
}

void check_threshold(const PhraseSettings& settings) {
  if (settings.scoring == PhraseSettings::Scoring::kDefault && settings.threshold <= 0)
    throw UsageError("--threshold must be above 0");
  if (settings.scoring == PhraseSettings::Scoring::kNpmi && std::abs(settings.threshold) > 1)
    throw UsageError("--scoring npmi needs a --threshold from -1 to 1, such as 0.5");
}

}  // namespace

PhrasesResult write_phrases(const PhrasesOptions& options, const RunOptions& all_threads,
                            const Print& print) {
  const auto& [reading, path, memory] = options.common;
  const PhraseSettings& settings = options.settings;
  const bool joins = !options.apply.empty();
  check_threshold(settings);
  namespace fs = std::filesystem;
  if (joins &&
      fs::weakly_canonical(fs::absolute(options.apply)) == fs::weakly_canonical(fs::absolute(path)))
    throw UsageError("--apply and -o name the same file");
  std::vector<Input> inputs = list_inputs(reading);
  TextOutput output(path, inputs, print);
  const MemoryBudget budget = memory.beside(path);
  RunOptions run = within_budget(all_threads, budget);

  PhraseSet phrases(std::max<uint64_t>(budget.bytes, 1 << 20));
  PhrasesResult result{.phrases = joins ? read_list(options, run, phrases) : 0};
  result.used_list = result.phrases > 0;
  if (result.used_list) {
    result.corpus = join_corpus({reading, inputs, run, output.errors()}, phrases, settings, output,
                                result.joined);
    output.publish();
    return result;
  }
  if (joins && !are_all_files(inputs))
    throw UsageError("--apply reads the corpus twice, which a pipe does not allow; give a file");
  std::optional<TextOutput> joined;
  if (joins) joined.emplace(options.apply, inputs, print);

  WordCounter counter(budget, run.threads);
  std::atomic<uint64_t> words = 0;
  result.corpus = count_corpus([&] { return std::make_unique<PairSource>(settings, words); },
                               {reading, inputs, run, output.errors()}, counter);
  find_phrases(counter, words, settings, budget.part(3),
               [&](std::string_view phrase, double score) {
                 output.text() += fmt::format("{} {}\n", phrase, score);
                 ++result.phrases;
                 if (joins) phrases.add(phrase);
               });
  if (joins) {
    run.on_warning = nullptr;  // The first pass has given them.
    join_corpus({reading, inputs, run}, phrases, settings, *joined, result.joined);
    joined->publish();
  }
  output.publish();
  return result;
}

}  // namespace tokmill
