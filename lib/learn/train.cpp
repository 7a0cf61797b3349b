#include "lib/learn/train.hpp"

#include <numeric>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/components.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "formats/tokenizer/trained_bpe.hpp"
#include "lib/encode/seam_cutter.hpp"
#include "lib/learn/bpe_trainer.hpp"
#include "lib/tokenizer/match/matcher.hpp"
#include "lib/tokenizer/stages.hpp"
#include "lib/tokenizer/tokenizer_source.hpp"

namespace tokmill {
namespace {

/// The pieces that a tokenizer's model would get.
class PieceSource final : public WordSource {
 public:
  explicit PieceSource(const Tokenizer& tokenizer)
      : pre_tokenizer_(tokenizer.pre_tokenizer()),
        stages_(tokenizer, SpecialTokens::kText),
        seams_(tokenizer) {}

  void count(DocumentBatch& batch, WordCounter::Tally& tally) override {
    const auto flush = [&] {
      tally.count(pieces_, true);
      pieces_.clear();
    };
    const auto on_pieces = [&](const Pieces& found) {
      const char* text = found.text.bytes.data();
      for (const Span span : found.spans) {
        pre_tokenizer_.scan(text, span, scratch_, [&](uint32_t at, auto ends) {
          for (const uint32_t end : ends)
            pieces_.emplace_back(text + std::exchange(at, end), text + end);
          if (pieces_.size() >= 2048) flush();
        });
      }
      flush();
    };
    for (const TextPart& part : batch.parts) {
      if (part.text.empty()) continue;
      stages_.prepare({part.text}, part.continues ? Start::kContinued : Start::kDocument,
                      pre_tokenizer_.steps_before_scan(), on_pieces, [](auto&, Text) {});
    }
  }
  Cutter* cutter() override { return &seams_; }

 private:
  const PreTokenizer& pre_tokenizer_;
  Stages stages_;
  SeamCutter seams_;
  TableScan::Scratch scratch_;
  std::vector<std::string_view> pieces_;
};

/// Adds the files that it reads to `paths`.
TextSteps choose_steps(const TrainOptions& options, std::vector<std::string>& paths) {
  if (options.like.empty()) {
    try {
      if (!options.pattern.empty())
        make_matcher(spec::Pattern{spec::Pattern::Syntax::kOniguruma, options.pattern});
    } catch (const Error& error) {
      throw UsageError("--pattern: {}", error.what());
    }
    return TextSteps::splitting_by(options.pattern);
  }
  std::optional<std::string> pattern;
  const TokenizerSource source({options.like, options.pattern}, {}, [&](TokenizerSpec& spec) {
    const auto* split =
        spec.pre_tokenizers.empty() ? nullptr : std::get_if<spec::Split>(&spec.pre_tokenizers[0]);
    const auto* regex = split != nullptr ? std::get_if<spec::Pattern>(&split->matcher) : nullptr;
    if (regex != nullptr) pattern = regex->text;
  });
  for (std::string& path : source.all_paths()) paths.push_back(std::move(path));
  if (source.path().ends_with(".json")) {
    const Json root = Json::parse(view(read_file(source.path())));
    if (root["model"].is_object()) return TextSteps::borrowed_from(root);
  }
  if (!pattern)
    throw UsageError(
        "--like: {} has no pattern that a tokenizer.json could hold; name that model's "
        "tokenizer.json",
        options.like);
  return TextSteps::splitting_by(*pattern);
}

/// The special tokens, then the bytes in the order of their characters, as Hugging Face has them.
std::vector<uint32_t> add_first_tokens(const TrainOptions& options, TrainedBpe& bpe) {
  Vocabulary& vocabulary = bpe.vocabulary;
  const auto add = [&](std::string_view token) {
    if (vocabulary.find(token) == kNoToken) vocabulary.add(token, vocabulary.size());
    return vocabulary.find(token);
  };
  for (const std::string& token : options.special_tokens) {
    if (token.empty() || utf8::find_invalid(token) != token.npos)
      throw UsageError("{} cannot be a special token", quote(token));
    if (token.size() > 1 && from_alphabet(token).value_or("").size() == 1)
      throw UsageError("{} cannot be a special token, since it is how a byte is spelled",
                       quote(token));
    add(token);
  }
  bpe.special_tokens = vocabulary.size();
  std::vector<uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  std::sort(bytes.begin(), bytes.end(),
            [](uint8_t a, uint8_t b) { return alphabet_char(a) < alphabet_char(b); });
  std::vector<uint32_t> byte_ids(256);
  for (const uint8_t byte : bytes) byte_ids[byte] = add(alphabet_char(byte));
  if (options.vocabulary_size < vocabulary.size())
    throw UsageError("--vocab-size must be at least {}, for the bytes and the special tokens",
                     vocabulary.size());
  return byte_ids;
}

/// Throws an Error if the trainer would need more than the budget for them.
CountedPieces collect(WordCounter& counter, const TrainOptions& options, bool in_alphabet) {
  const uint64_t room = std::min(options.common.memory.bytes / CountedPieces::kMemoryPerByte,
                                 CountedPieces::kMostBytes);
  CountedPieces pieces;
  uint64_t bytes = 0;
  uint64_t distinct = 0;
  uint64_t fitting_count = 0;
  std::string raw;
  counter.drain(WordTable::Order::kByValue, options.min_count, [&](WordTable::Entry piece) {
    if (in_alphabet) {
      const auto spelled = from_alphabet(piece.word);
      if (!spelled)
        throw UsageError("--like: its steps write text that is not in the byte alphabet");
      piece.word = raw = *spelled;
    }
    ++distinct;
    bytes += piece.word.size();
    if (bytes <= room) pieces.add(piece.word, piece.value);
    if (bytes > room && fitting_count == 0) fitting_count = piece.value + 1;
  });
  if (bytes <= room) return pieces;
  throw Error(
      "the {} distinct pieces exceed --memory {}; pass --min-count {}, which leaves out the rarer "
      "ones{}",
      distinct, spell_size(options.common.memory.bytes), fitting_count,
      bytes > CountedPieces::kMostBytes
          ? ""
          : ", or --memory " + spell_size(bytes * CountedPieces::kMemoryPerByte));
}

CountedPieces count_pieces(const TrainOptions& options, const TextSteps& steps,
                           const CorpusPass& pass, const MemoryBudget& budget,
                           CorpusCounts& counts) {
  TokenizerSpec spec{.model = spec::WordLevel{}};  // A model that allows no cut within a piece.
  add_normalizer(spec, steps.normalizer);
  add_pre_tokenizer(spec, steps.pre_tokenizer);
  const bool in_bytes = !spec.pre_tokenizers.empty() &&
                        std::holds_alternative<spec::ByteAlphabet>(spec.pre_tokenizers.back());
  if (in_bytes) spec.pre_tokenizers.pop_back();
  const Tokenizer tokenizer(std::move(spec), chosen_kernel());
  WordCounter counter(budget, pass.run.threads);
  counts = count_corpus([&] { return std::make_unique<PieceSource>(tokenizer); }, pass, counter);
  return collect(counter, options, !in_bytes);
}

}  // namespace

TrainResult train(const TrainOptions& options, const RunOptions& all_threads, const Print& print) {
  std::vector<std::string> also_read{options.common.input.files_from};
  TrainedBpe bpe{choose_steps(options, also_read)};
  const std::vector<uint32_t> byte_ids = add_first_tokens(options, bpe);
  std::vector<Input> inputs = list_inputs(options.common.input, all_threads);
  TextOutput output(options.common.output, inputs, also_read, print, all_threads);
  const MemoryBudget budget = options.common.memory.beside(options.common.output);
  const RunOptions run = within_budget(all_threads, budget);

  TrainResult result;
  CountedPieces pieces =
      count_pieces(options, bpe.steps, {options.common.input, inputs, run, output.errors()}, budget,
                   result.corpus);
  result.pieces = pieces.pieces.size();
  {
    BpeTrainer trainer(std::move(pieces), byte_ids);
    Vocabulary& vocabulary = bpe.vocabulary;
    for (const BpeTrainer::Merge* merge = nullptr;
         vocabulary.size() < options.vocabulary_size && (merge = trainer.best()) != nullptr;) {
      const std::string token =
          std::string(vocabulary.token(merge->left)).append(vocabulary.token(merge->right));
      if (vocabulary.find(token) == kNoToken) vocabulary.add(token, vocabulary.size());
      bpe.merges.emplace_back(merge->left, merge->right);
      trainer.apply(vocabulary.find(token));
    }
  }
  result.vocabulary_size = bpe.vocabulary.size();
  result.merges = bpe.merges.size();
  output.text() = bpe.dump();
  output.publish(result.corpus, options.common.force);
  return result;
}

}  // namespace tokmill
