#include "lib/pipeline/tokenize.hpp"

#include "formats/base/error.hpp"
#include "lib/pipeline/checkpoints.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/tokenizer/draft_resolver.hpp"

namespace tokmill {
namespace {

/// One column's state from batch to batch.
struct Column {
  Framer framer;
  uint64_t open_sequences = 0;  // Of the document that has not ended yet.
  uint64_t open_tokens = 0;

  void count(const PackedBatch& batch, size_t id_size, TokenCounts& total, InputCounts& input) {
    if (batch.discards_open_document) open_sequences = open_tokens = 0;
    size_t closed_sequences = 0;
    if (!batch.document_ends.empty()) {
      closed_sequences = batch.document_ends.back();
      total.sequences += std::exchange(open_sequences, 0) + closed_sequences;
      const uint64_t tokens = std::exchange(open_tokens, 0) + batch.closed.size / id_size;
      total.documents += batch.document_ends.size();
      input.documents += batch.document_ends.size();
      total.tokens += tokens;
      input.tokens += tokens;
    }
    open_sequences += batch.sequence_ends.size() - closed_sequences;
    open_tokens += batch.open.size / id_size;
  }
};

/// Null unless the job's ids are drafts.
const RunningUnigram* drafting_model(const TokenizeJob& job) {
  return job.tokenizer != nullptr && !job.framing.offsets ? job.tokenizer->running_unigram()
                                                          : nullptr;
}

/// What the batches share, in input order.
struct Shared {
  const TokenizeJob& job;
  DraftResolver resolver{drafting_model(job)};
  float running_score = 0;
  std::vector<Column> columns;
  TokenCounts counts;
};

/// A worker does all that it can. What depends on earlier batches is left for the commit.
class Result final : public BatchResult {
 public:
  explicit Result(Shared& shared)
      : shared_(shared), job_(shared.job), framed_(job_.columns.size()) {}

  void prepare(DocumentBatch& batch, IdSource& source, DraftResolver& resolver) {
    source.encode(batch, tokens_);
    is_resolved_ = drafting_model(job_) == nullptr || !batch.parts.front().continues;
    if (is_resolved_) resolver.resolve(tokens_.ids, tokens_.ends, last_score_ = 0);
    is_framed_ = is_resolved_ && Framer::stands_alone(job_.framing, batch);
    for (size_t i = 0; is_framed_ && i < framed_.size(); ++i)
      Framer(job_.framing, i).frame(batch.parts, tokens_, framed_[i]);
  }

  void commit(const DocumentBatch& batch) override {
    if (is_resolved_) {
      shared_.running_score = last_score_;
    } else {
      shared_.resolver.resolve(tokens_.ids, tokens_.ends, shared_.running_score);
    }
    TokenCounts& counts = shared_.counts;
    counts.special_tokens += tokens_.special_matches;
    counts.unknown_words += tokens_.unknown_words;
    for (size_t i = 0; i < framed_.size(); ++i) {
      Column& column = shared_.columns[i];
      if (!is_framed_ || column.framer.dropping())
        column.framer.frame(batch.parts, tokens_, framed_[i]);
      column.count(framed_[i].ids, size_of(job_.framing.type), counts, counts.inputs[batch.input]);
    }
    for_each_writer(&DatasetWriter::place);
  }

  void finish() override { for_each_writer(&DatasetWriter::write); }

 private:
  template <typename Method>
  void for_each_writer(Method method) {
    for (size_t i = 0; i < framed_.size(); ++i) {
      if (DatasetWriter* writer = job_.columns[i].ids) (writer->*method)(framed_[i].ids);
      if (DatasetWriter* writer = job_.columns[i].offsets) (writer->*method)(framed_[i].offsets);
    }
  }

  Shared& shared_;
  const TokenizeJob& job_;
  TokenBatch tokens_;
  std::vector<FramedBatch> framed_;
  float last_score_ = 0;
  bool is_resolved_ = false;
  bool is_framed_ = false;
};

class Worker final : public CorpusWorker {
 public:
  explicit Worker(const TokenizeJob& job)
      : source_(job.tokenizer == nullptr
                    ? job.make_source()
                    : std::make_unique<BatchEncoder>(*job.tokenizer, job.special_tokens,
                                                     job.framing.offsets)),
        resolver_(drafting_model(job)) {}

  Cutter* cutter() override { return source_->cutter(); }
  void process(DocumentBatch& batch, BatchResult& result) override {
    static_cast<Result&>(result).prepare(batch, *source_, resolver_);
  }

 private:
  std::unique_ptr<IdSource> source_;
  DraftResolver resolver_;
};

constexpr std::pair<std::string_view, uint64_t TokenCounts::*> kSavedCounts[] = {
    {"documents", &TokenCounts::documents},
    {"sequences", &TokenCounts::sequences},
    {"tokens", &TokenCounts::tokens},
    {"special_tokens", &TokenCounts::special_tokens},
    {"unknown_words", &TokenCounts::unknown_words}};

std::vector<DatasetWriter*> writers_of(const TokenizeJob& job) {
  std::vector<DatasetWriter*> writers;
  for (const auto [ids, offsets] : job.columns) writers.insert(writers.end(), {ids, offsets});
  std::erase(writers, nullptr);
  return writers;
}

Json save_state(const Shared& shared, const CorpusPosition& position) {
  Json::Array writers;
  for (DatasetWriter* writer : writers_of(shared.job)) writers.push_back(writer->save());
  Json state = Json::Object{{"position", position.to_json()}, {"writers", writers}};
  for (const auto& [name, member] : kSavedCounts) state.set(name, shared.counts.*member);
  if (shared.job.errors != nullptr) state.set("errors", shared.job.errors->save());
  return state;
}

CorpusPosition restore_state(Shared& shared, const Json& state) {
  const std::vector<DatasetWriter*> writers = writers_of(shared.job);
  const Json::Array& saved = state.at("writers").array();
  if (saved.size() != writers.size()) throw Error("the checkpoint is of another job");
  for (size_t i = 0; i < writers.size(); ++i) writers[i]->restore(saved[i]);
  for (const auto& [name, member] : kSavedCounts) shared.counts.*member = state.at(name).count();
  if (shared.job.errors != nullptr) shared.job.errors->restore(state.at("errors"));
  return CorpusPosition::from_json(state.at("position"));
}

/// Starts the job from any checkpoint, and has it write new ones.
void use_checkpoints(Checkpoints& checkpoints, Shared& shared, CorpusJob& job) {
  const Json blank = save_state(shared, {});
  if (!checkpoints.restore([&](const Json& state) { job.start = restore_state(shared, state); }))
    restore_state(shared, blank);
  job.wants_to_save = [&] { return checkpoints.is_due(); };
  job.save = [&](const CorpusPosition& position) {
    checkpoints.save(save_state(shared, position));
  };
}

void finish_indexes(const TokenizeJob& job, const RunOptions& run) {
  const auto start = std::chrono::steady_clock::now();
  for (DatasetWriter* writer : writers_of(job)) {
    if (IndexWriter* index = writer->index()) index->finish(run.threads);
  }
  run.count_as_parallel(std::chrono::steady_clock::now() - start);
}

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
  Json object = Json::Object{{"documents", documents},
                             {"sequences", sequences},
                             {"tokens", tokens},
                             {"special_tokens", special_tokens}};
  corpus.add_to(object);
  return object;
}

TokenCounts tokenize(const TokenizeJob& job, const InputOptions& options,
                     std::span<const Input> inputs, const RunOptions& run) {
  if (job.tokenizer != nullptr && job.tokenizer->backtracks()) {
    run.warn(
        "the tokenizer has a regex that RE2 cannot express; it runs on a backtracking engine, "
        "so time may no longer be linear");
  }
  Shared shared{.job = job};
  for (size_t i = 0; i < job.columns.size(); ++i)
    shared.columns.push_back({Framer(job.framing, i)});
  TokenCounts& counts = shared.counts;
  for (const Input& input : inputs) counts.inputs.push_back({input.name()});
  CorpusJob corpus_job{[&] { return std::make_unique<Worker>(job); },
                       [&] { return std::make_unique<Result>(shared); }, job.errors};
  if (job.checkpoints != nullptr) use_checkpoints(*job.checkpoints, shared, corpus_job);
  counts.resumed_bytes = corpus_job.start.counts.bytes;
  if (counts.resumed_bytes > 0 && run.on_note) {
    run.on_note(fmt::format("resuming after {} documents, in {}", counts.documents,
                            counts.inputs.at(corpus_job.start.input).name));
  }
  InputOptions reading = options;
  if (const Framing& framing = job.framing; framing.stride > 0) {
    // Overlapping windows multiply the ids, so a shard must hold that much less text.
    reading.shard_size = std::max<uint64_t>(
        1, options.shard_size * (framing.room() - framing.stride) / framing.room());
  }
  counts.corpus = run_corpus_job(corpus_job, reading, inputs, run);
  if (job.checkpoints != nullptr) job.checkpoints->finish();
  finish_indexes(job, run);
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
