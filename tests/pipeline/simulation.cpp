// Runs the real pool, source, index writer and checkpoints with workers that sleep instead of
// computing, so that a small machine can show what those allow on a large one. scripts/bench drives
// it. It prints the chunks done in a second.
//
//   tokmill_simulation INPUT PREFIX THREADS INFLATE_US TOKENIZE_US COPY_US RESULT_BYTES DELAY_US

#include <atomic>
#include <cstdio>
#include <thread>

#include "lib/dataset/writer.hpp"
#include "lib/pipeline/checkpoints.hpp"

namespace tokmill::simulation {
namespace {

using Microseconds = std::chrono::microseconds;

/// Each line of the input is this long, and stands for one chunk.
constexpr uint64_t kLineSize = 64;
constexpr uint64_t kDelayOneIn = 1000;

/// What one real chunk costs.
struct Costs {
  Microseconds inflate;
  Microseconds tokenize;  ///< With reading and writing.
  Microseconds copy;      ///< Of its result, to the shelf or back.
  size_t result_bytes;
  Microseconds delay;  ///< Of a slow read.
  std::atomic<uint64_t> reads = 0;

  Microseconds next_delay() { return ++reads % kDelayOneIn == 0 ? delay : Microseconds(); }
};

/// A sleep costs the small machine several microseconds, so a thread adds short ones to its next.
thread_local Microseconds owed;

class InflatingFeed final : public Feed {
 public:
  InflatingFeed(std::unique_ptr<Feed> real, Costs& costs) : real_(std::move(real)), costs_(costs) {}

  bool next(Chunk& chunk, Cutter* cutter) override {
    std::this_thread::sleep_for(costs_.inflate + costs_.next_delay());
    return real_->next(chunk, cutter);
  }

 private:
  std::unique_ptr<Feed> real_;
  Costs& costs_;
};

struct SmallResult final : BatchResult {
  SmallResult(DatasetWriter& to, const Costs& real) : writer(to), costs(real) {
    ballast.room_for(costs.result_bytes);  // So that the pool counts the memory of a real one.
  }

  void transfer(Transfer& transfer) override {
    if (!transfer.is_measuring()) owed += costs.copy;
    batch.transfer(transfer);
    transfer.array(ballast);
  }
  void commit(const DocumentBatch& /*documents*/) override { writer.place(batch); }
  void finish() override { writer.write(batch); }

  DatasetWriter& writer;
  const Costs& costs;
  PackedBatch batch;
  Buffer<char> ballast;
};

struct SleepingWorker final : CorpusWorker {
  explicit SleepingWorker(Costs& real) : costs(real) {}

  Cutter* cutter() override { return nullptr; }
  void process(DocumentBatch& documents, BatchResult& result) override {
    // A plain file is read by the thread that tokenizes.
    const bool is_plain = costs.inflate == Microseconds();
    if (is_plain) owed += costs.next_delay();
    std::this_thread::sleep_for(costs.tokenize + std::exchange(owed, {}));
    PackedBatch& batch = static_cast<SmallResult&>(result).batch;
    batch.clear();
    for (const TextPart& part : documents.parts) {
      batch.bytes.append(part.text);
      batch.sequence_ends.push_back(batch.bytes.size());
      batch.document_ends.push_back(uint32_t(batch.sequence_ends.size()));
    }
    batch.seal();
  }

  Costs& costs;
};

double chunks_per_second(const std::string& path, const std::string& prefix, unsigned threads,
                         Costs& costs) {
  const InputOptions options{.paths = {path}, .chunk_size = kLineSize};
  const std::vector<Input> inputs = list_inputs(options);
  const RunOptions run{.threads = threads};
  Publisher publisher(prefix, {.resumes = true}, run);
  publisher.start_afresh();
  publisher.give_up();
  DatasetWriter writer(publisher, "", {DatasetFormat::kMegatron, IdType::kUint8});
  Checkpoints checkpoints({&publisher}, inputs, {}, {}, run);

  CorpusJob job{[&] { return std::make_unique<SleepingWorker>(costs); },
                [&] { return std::make_unique<SmallResult>(writer, costs); }};
  job.folder = publisher.folder();
  job.prepare_save = [&](const CorpusPosition& /*position*/) -> CorpusJob::Save {
    if (!checkpoints.is_due()) return nullptr;
    return [&checkpoints, state = writer.save()] { checkpoints.save(state); };
  };
  job.open = [&](const InputOptions& reading, const Input& input, ReadPoint start, uint64_t frame) {
    OpenedInput opened = open_feeds(reading, input, start, frame);
    std::unique_ptr<Feed>& feed = opened.feeds.front();
    if (!feed->is_instant()) feed = std::make_unique<InflatingFeed>(std::move(feed), costs);
    return opened;
  };

  const auto start = std::chrono::steady_clock::now();
  const CorpusCounts counts = run_corpus_job(job, options, inputs, run);
  checkpoints.finish();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return double(counts.bytes) / kLineSize / time.count();
}

}  // namespace
}  // namespace tokmill::simulation

int main(int argc, char** argv) try {
  using namespace tokmill::simulation;
  if (argc != 9) throw tokmill::UsageError("it takes 8 arguments; see the head of its source");
  const auto time = [&](int i) { return Microseconds(std::stoul(argv[i])); };
  Costs costs{time(4), time(5), time(6), std::stoul(argv[7]), time(8)};
  std::printf("%f\n", chunks_per_second(argv[1], argv[2], unsigned(std::stoul(argv[3])), costs));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
