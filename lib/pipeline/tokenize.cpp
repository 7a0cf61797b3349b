#include "lib/pipeline/tokenize.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

/// What the batches share, in input order.
struct Progress {
  const TokenizeJob& job;
  Framer framer{job.framing};
  DraftResolver resolver{job.tokenizer};
  float running_score = 0;
  TokenCounts counts;
  uint64_t open_sequences = 0;  // Of the document that has not ended yet.
  uint64_t open_tokens = 0;

  void count(size_t input, PackedBatch& batch) {
    const size_t id_size = size_of(job.framing.type);
    if (batch.discards_open_document) open_sequences = open_tokens = 0;
    size_t closed_sequences = 0;
    if (!batch.document_ends.empty()) {
      closed_sequences = batch.document_ends.back();
      counts.sequences += std::exchange(open_sequences, 0) + closed_sequences;
      counts.inputs[input].documents += batch.document_ends.size();
      counts.inputs[input].tokens += std::exchange(open_tokens, 0) + batch.closed.size / id_size;
    }
    open_sequences += batch.sequence_ends.size() - closed_sequences;
    open_tokens += batch.open.size / id_size;
  }
};

/// A worker does all that it can. What depends on earlier batches is left for the commit.
class Result final : public BatchResult {
 public:
  explicit Result(Progress& progress) : progress_(progress), job_(progress.job) {}

  void prepare(DocumentBatch& batch, BatchEncoder& encoder, DraftResolver& resolver) {
    encoder.encode(batch, tokens_);
    const bool has_drafts = job_.tokenizer.running_unigram() != nullptr && !job_.framing.offsets;
    resolved_ = !has_drafts || !batch.parts.front().continues;
    if (has_drafts && resolved_) resolver.resolve(tokens_.ids, tokens_.ends, last_score_ = 0);
    framed_ = resolved_ && Framer::stands_alone(job_.framing, batch);
    if (framed_) Framer(job_.framing).frame(batch.parts, tokens_, framed_batch_);
  }

  void commit(const DocumentBatch& batch) override {
    if (!resolved_) {
      progress_.resolver.resolve(tokens_.ids, tokens_.ends, progress_.running_score);
    } else {
      progress_.running_score = last_score_;
    }
    if (!framed_ || progress_.framer.dropping())
      progress_.framer.frame(batch.parts, tokens_, framed_batch_);
    progress_.counts.special_tokens += tokens_.special_matches;
    progress_.count(batch.input, framed_batch_.ids);
    if (job_.ids != nullptr) job_.ids->place(framed_batch_.ids);
    if (job_.offsets != nullptr) job_.offsets->place(framed_batch_.offsets);
  }

  void finish() override {
    if (job_.ids != nullptr) job_.ids->write(framed_batch_.ids);
    if (job_.offsets != nullptr) job_.offsets->write(framed_batch_.offsets);
  }

 private:
  Progress& progress_;
  const TokenizeJob& job_;
  TokenBatch tokens_;
  FramedBatch framed_batch_;
  float last_score_ = 0;
  bool resolved_ = false;
  bool framed_ = false;
};

class Worker final : public CorpusWorker {
 public:
  explicit Worker(const TokenizeJob& job)
      : encoder_(job.tokenizer, job.special_tokens, job.framing.offsets),
        resolver_(job.tokenizer) {}

  Cutter* cutter() override { return encoder_.cutter(); }
  void process(DocumentBatch& batch, BatchResult& result) override {
    static_cast<Result&>(result).prepare(batch, encoder_, resolver_);
  }

 private:
  BatchEncoder encoder_;
  DraftResolver resolver_;
};

TokenId find_token(const Tokenizer& tokenizer, const std::string& token, std::string_view option) {
  const TokenId id = tokenizer.find(token);
  if (id == kNoToken) throw UsageError("{}: the tokenizer has no token {}", option, quote(token));
  return id;
}

}  // namespace

Framing resolve_framing(const TokenOptions& options, TokenizerSource& source) {
  const Tokenizer& tokenizer = source.tokenizer();
  Framing framing{.max_length = options.max_length, .stride = options.stride};
  if (options.use_template) {
    framing.prefix = tokenizer.sequence_template().prefix;
    framing.suffix = tokenizer.sequence_template().suffix;
  }
  if (!options.bos_token.empty()) {
    const TokenId bos = find_token(tokenizer, options.bos_token, "--bos-token");
    if (framing.prefix.empty() || framing.prefix[0] != bos)
      framing.prefix.insert(framing.prefix.begin(), bos);
  }
  if (options.append_eos || !options.eos_token.empty()) {
    const std::string token = options.eos_token.empty() ? source.find_eos() : options.eos_token;
    const TokenId eos = find_token(tokenizer, token, "--eos-token");
    if (framing.suffix.empty() || framing.suffix.back() != eos) framing.eos = eos;
  }
  if (options.max_length == 0 && options.stride > 0)
    throw UsageError("--stride needs --max-length");
  const size_t marks = framing.prefix.size() + framing.suffix.size();
  if (options.max_length > 0 && options.max_length <= marks + options.stride) {
    throw UsageError(
        "--max-length {} leaves no room for new text beside {} template tokens and a stride of {}",
        options.max_length, marks, options.stride);
  }
  return framing;
}

Json TokenCounts::to_json() const {
  return Json::Object{{"documents", documents},
                      {"sequences", sequences},
                      {"tokens", tokens},
                      {"bytes", corpus.bytes},
                      {"special_tokens", special_tokens},
                      {"empty_documents", corpus.empty_documents},
                      {"skipped_records", corpus.skipped_records},
                      {"repaired_records", corpus.repaired_records}};
}

TokenCounts tokenize(const TokenizeJob& job, const InputOptions& options,
                     std::span<const Input> inputs, const RunOptions& run) {
  if (job.tokenizer.backtracks()) {
    run.warn(
        "the tokenizer has a regex that RE2 cannot express; it runs on a backtracking engine, "
        "so time may no longer be linear");
  }
  Progress progress{.job = job};
  TokenCounts& counts = progress.counts;
  for (const Input& input : inputs) counts.inputs.push_back({input.name()});
  const CorpusJob corpus_job{[&] { return std::make_unique<Worker>(job); },
                             [&] { return std::make_unique<Result>(progress); }};
  counts.corpus = run_corpus_job(corpus_job, options, inputs, run);
  for (const InputCounts& input : counts.inputs) {
    counts.documents += input.documents;
    counts.tokens += input.tokens;
  }
  return std::move(counts);
}

Json describe_ends(const Framing& framing, const Tokenizer& tokenizer) {
  const auto describe = [&](TokenId id) -> Json {
    if (id == kNoToken) return {};
    return Json::Object{{"token", tokenizer.token(id)}, {"id", id}};
  };
  const TokenId last = framing.suffix.empty() ? kNoToken : framing.suffix.back();
  return Json::Object{{"bos", describe(framing.prefix.empty() ? kNoToken : framing.prefix[0])},
                      {"eos", describe(framing.eos != kNoToken ? framing.eos : last)}};
}

}  // namespace tokmill
