#include "lib/encode/tokenize.hpp"

#include "formats/base/error.hpp"
#include "lib/encode/input_accounts.hpp"
#include "lib/pipeline/checkpoints.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/pipeline/ledger.hpp"

namespace tokmill {
namespace {

/// Of a stretch of ids.
struct Tally {
  uint64_t sequences = 0;
  uint64_t tokens = 0;
  NotableIds notable;

  void add(const Tally& more) {
    sequences += more.sequences;
    tokens += more.tokens;
    notable.add(more.notable);
  }
};

/// One column's state from batch to batch.
struct Column {
  Framer framer;
  Tally open;  // A document counts only once it has ended, since it may yet be dropped.

  void count(const FramedBatch& framed, size_t id_size, TokenCounts& total, InputCounts& input) {
    const PackedBatch& batch = framed.ids;
    if (batch.discards_open_document) open = {};
    if (total.left_out) total.left_out->add(framed.left_out);
    if (total.chat) total.chat->trained_tokens -= framed.trained_left_out;
    const size_t closed_sequences = batch.closed_sequences();
    if (!batch.document_ends.empty()) {
      Tally closed = open;
      closed.add({closed_sequences, batch.closed.size / id_size, framed.in_closed});
      open = {};
      input.documents += batch.document_ends.size();
      input.tokens += closed.tokens;
      input.unknown_tokens += closed.notable.unknown;
      total.documents += batch.document_ends.size();
      total.sequences += closed.sequences;
      total.tokens += closed.tokens;
      total.special_tokens += closed.notable.special;
      total.unknown_tokens += closed.notable.unknown;
    }
    open.add(
        {batch.sequence_ends.size() - closed_sequences, batch.open.size / id_size, framed.in_open});
  }
};

/// What the batches share, in input order.
struct Shared {
  const TokenizeJob& job;
  const InputOptions& reading;
  DraftResolver resolver{job.tokenizer != nullptr ? job.tokenizer->running_unigram() : nullptr};
  float running_score = 0;
  std::vector<Column> columns;
  TokenCounts counts;
};

/// A worker does all that it can. What depends on earlier batches is left for the commit.
class Result final : public BatchResult {
 public:
  explicit Result(Shared& shared)
      : shared_(shared), job_(shared.job), framed_(job_.columns.size()) {}

  /// Takes what it needs of the `tokens`.
  void frame(const DocumentBatch& batch, TokenBatch& tokens) {
    state_.is_draft = false;
    state_.is_framed = Framer::stands_alone(job_.framing, batch);
    for (size_t i = 0; state_.is_framed && i < framed_.size(); ++i)
      Framer(job_.framing, i).frame(batch, tokens, framed_[i]);
    state_.may_frame_again = !state_.is_framed || needs_every_part(batch, shared_.reading);
    drafts_ = {};
    if (state_.may_frame_again) {
      std::swap(tokens_, tokens);
    } else {
      tokens_ = {.unknown_words = tokens.unknown_words,
                 .last_score = tokens.last_score,
                 .chat = tokens.chat};
    }
  }

  void draft(DocumentBatch& batch, BatchEncoder& encoder) {
    encoder.draft(batch, tokens_, drafts_);
    state_ = {.is_draft = true, .may_frame_again = true};
  }

  void transfer(Transfer& transfer) override {
    transfer.value(state_);
    tokens_.transfer(transfer);
    drafts_.transfer(transfer);
    for (FramedBatch& framed : framed_) framed.transfer(transfer);
  }

  bool needs_parts() const override { return state_.may_frame_again; }

  void commit(const DocumentBatch& batch) override {
    if (state_.is_draft) {
      tokens_.last_score =
          shared_.resolver.resolve(drafts_, shared_.running_score, tokens_.ids, tokens_.ends);
    }
    shared_.running_score = tokens_.last_score;
    TokenCounts& counts = shared_.counts;
    counts.unknown_words += tokens_.unknown_words;
    if (counts.chat) counts.chat->add(tokens_.chat);
    for (size_t i = 0; i < framed_.size(); ++i) {
      Column& column = shared_.columns[i];
      assert(state_.may_frame_again || !column.framer.dropping());
      if (!state_.is_framed || column.framer.dropping()) {
        column.framer.frame(batch, tokens_, framed_[i]);
      } else if (job_.framing.origins) {
        move_origins_down(framed_[i], batch.first_line);
      }
      column.count(framed_[i], size_of(job_.framing.type), counts, counts.inputs[batch.input]);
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
      if (DatasetWriter* writer = job_.columns[i].mask) (writer->*method)(framed_[i].mask);
      if (DatasetWriter* writer = job_.columns[i].origins) (writer->*method)(framed_[i].origins);
    }
  }

  Shared& shared_;
  const TokenizeJob& job_;
  TokenBatch tokens_;
  std::vector<FramedBatch> framed_;
  Drafts drafts_;
  struct {
    bool is_draft = false;
    bool is_framed = false;
    bool may_frame_again = false;  // In the commit. Only then does `tokens_` hold the ids.
  } state_;
};

class Worker final : public CorpusWorker {
 public:
  explicit Worker(const TokenizeJob& job) {
    if (job.make_source) {
      source_ = job.make_source();
      return;
    }
    auto encoder =
        std::make_unique<BatchEncoder>(*job.tokenizer, job.special_tokens, job.framing.offsets);
    if (encoder->is_ordered()) ordered_ = encoder.get();
    source_ = std::move(encoder);
  }

  Cutter* cutter() override {
    return ordered_ != nullptr ? &ordered_->cutter_for_drafts() : source_->cutter();
  }

  void process(DocumentBatch& batch, BatchResult& batch_result) override {
    auto& result = static_cast<Result&>(batch_result);
    if (ordered_ != nullptr && batch.parts.front().continues) {
      result.draft(batch, *ordered_);
    } else {
      source_->encode(batch, tokens_);
      result.frame(batch, tokens_);
    }
  }

 private:
  std::unique_ptr<IdSource> source_;
  BatchEncoder* ordered_ = nullptr;  // The source, if it is_ordered().
  TokenBatch tokens_;
};

constexpr std::pair<std::string_view, uint64_t TokenCounts::*> kSavedCounts[] = {
    {"documents", &TokenCounts::documents},
    {"sequences", &TokenCounts::sequences},
    {"tokens", &TokenCounts::tokens},
    {"special_tokens", &TokenCounts::special_tokens},
    {"unknown_tokens", &TokenCounts::unknown_tokens},
    {"unknown_words", &TokenCounts::unknown_words}};

std::vector<DatasetWriter*> writers_of(const TokenizeJob& job) {
  std::vector<DatasetWriter*> writers;
  for (const ColumnWriters column : job.columns)
    std::ranges::copy(column.all(), std::back_inserter(writers));
  return writers;
}

Json save_state(const Shared& shared, const CorpusPosition& position) {
  Json::Array writers;
  for (DatasetWriter* writer : writers_of(shared.job)) writers.push_back(writer->save());
  Json state = Json::Object{{"position", position.to_json()}, {"writers", writers}};
  for (const auto& [name, member] : kSavedCounts) state.set(name, shared.counts.*member);
  if (const std::optional<ChatCounts>& chat = shared.counts.chat) {
    for (const auto& [name, member] : kChatCounts) state.set(name, (*chat).*member);
  }
  if (shared.counts.left_out) shared.counts.left_out->add_to(state);
  if (shared.job.errors != nullptr) state.set("errors", shared.job.errors->save());
  if (shared.job.accounts != nullptr) state.set("by_input", shared.job.accounts->table().to_json());
  return state;
}

CorpusPosition restore_state(Shared& shared, const Json& state) {
  const std::vector<DatasetWriter*> writers = writers_of(shared.job);
  const Json::Array& saved = state.at("writers").array();
  if (saved.size() != writers.size()) throw Error("the checkpoint is of another job");
  for (size_t i = 0; i < writers.size(); ++i) writers[i]->restore(saved[i]);
  for (const auto& [name, member] : kSavedCounts) shared.counts.*member = state.at(name).count();
  if (std::optional<ChatCounts>& chat = shared.counts.chat) {
    for (const auto& [name, member] : kChatCounts) (*chat).*member = state.at(name).count();
  }
  if (shared.counts.left_out) shared.counts.left_out = LengthCounts::from_json(state);
  if (shared.job.errors != nullptr) shared.job.errors->restore(state.at("errors"));
  if (shared.job.accounts != nullptr)
    shared.job.accounts->restore(InputTable::from_json(state.at("by_input")));
  return CorpusPosition::from_json(state.at("position"));
}

/// Starts the job from any checkpoint, and has it write new ones.
void use_checkpoints(Checkpoints& checkpoints, Shared& shared, CorpusJob& job) {
  const Json blank = save_state(shared, {});
  if (!checkpoints.restore([&](const Json& state) { job.start = restore_state(shared, state); }))
    restore_state(shared, blank);
  job.saves_every_batch = checkpoints.is_always_due();
  job.prepare_save = [&](const CorpusPosition& position) -> CorpusJob::Save {
    if (!checkpoints.is_due()) return nullptr;
    return [&checkpoints, state = save_state(shared, position)] { checkpoints.save(state); };
  };
}

CorpusCounts run_with_accounts(CorpusJob job, Shared& shared, const InputOptions& reading,
                               std::span<const Input> inputs, const RunOptions& run) {
  InputAccounts& accounts = *shared.job.accounts;
  const EarlierDataset::Outputs outputs{writers_of(shared.job), shared.job.errors};
  job.before_input = [&](size_t input, CorpusCounts& corpus) {
    accounts.before_input(input, shared.counts, corpus, outputs);
  };
  const bool has_resumed = !accounts.table().counts.empty();
  const size_t begun = has_resumed ? job.start.input + 1 : 0;
  CorpusCounts counts = run_corpus_job(job, reading, accounts.mark_copied(inputs, begun), run);
  job.before_input(inputs.size(), counts);
  return counts;
}

void finish_indexes(const TokenizeJob& job, const RunOptions& run) {
  const auto start = std::chrono::steady_clock::now();
  for (DatasetWriter* writer : writers_of(job)) {
    if (IndexWriter* index = writer->index()) index->finish(run.threads);
  }
  run.count_as_parallel(std::chrono::steady_clock::now() - start);
}

}  // namespace

TokenCounts tokenize(const TokenizeJob& job, const InputOptions& options,
                     std::span<const Input> inputs, const RunOptions& run) {
  if (job.tokenizer != nullptr && job.tokenizer->backtracks()) {
    run.warn(
        "the tokenizer has a regex that needs a backtracking engine, so time may no longer be "
        "linear");
  }
  assert(job.tokenizer != nullptr || job.make_source);
  Shared shared{.job = job, .reading = options};
  for (size_t i = 0; i < job.columns.size(); ++i)
    shared.columns.push_back({Framer(job.framing, i)});
  TokenCounts& counts = shared.counts;
  counts.has_unknown_token = job.framing.unknown != kNoToken;
  if (job.framing.has_mask) counts.chat.emplace();
  if (job.framing.limits.is_set()) counts.left_out.emplace();
  for (const Input& input : inputs) counts.inputs.push_back({input.name()});
  CorpusJob corpus_job{[&] { return std::make_unique<Worker>(job); },
                       [&] { return std::make_unique<Result>(shared); }, job.errors};
  corpus_job.folder = job.folder;
  corpus_job.is_shard = job.is_shard;
  std::vector<uint64_t> bytes(inputs.size());
  corpus_job.bytes_by_input = bytes;
  if (job.checkpoints != nullptr) use_checkpoints(*job.checkpoints, shared, corpus_job);
  counts.resumed_bytes = corpus_job.start.counts.bytes;
  if (counts.resumed_bytes > 0) {
    run.note(fmt::format("resuming after {} documents, in {}", counts.documents,
                         counts.inputs.at(corpus_job.start.input).name));
  }
  InputOptions reading = options;
  reading.needs_lines = job.framing.origins.has_value();
  if (const Framing& framing = job.framing; framing.stride > 0) {
    // Overlapping windows multiply the ids, so a chunk must hold that much less text.
    reading.chunk_size = std::max<uint64_t>(
        1, options.chunk_size * (framing.room() - framing.stride) / framing.room());
  }
  counts.corpus = job.accounts != nullptr
                      ? run_with_accounts(corpus_job, shared, reading, inputs, run)
                      : run_corpus_job(corpus_job, reading, inputs, run);
  for (size_t i = 0; i < inputs.size(); ++i) counts.inputs[i].bytes = bytes[i];
  if (job.checkpoints != nullptr) job.checkpoints->finish();
  finish_indexes(job, run);
  return std::move(counts);
}

}  // namespace tokmill
