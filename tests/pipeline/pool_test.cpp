#include <atomic>
#include <numeric>
#include <set>
#include <thread>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/pipeline/corpus_job.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folder.hpp"
#include "tests/support/random.hpp"

using namespace tokmill;

namespace {

constexpr uint64_t kNone = UINT64_MAX;

/// A job over made-up inputs whose documents are the numbers from 0. It notes what the pool does.
class Trial {
 public:
  struct Input {
    size_t lanes = 1;
    size_t chunks = 1;  ///< In each lane.
  };

  std::vector<Input> inputs;
  size_t result_size = 0;        ///< What each result claims to take in memory.
  size_t large_one_in = 0;       ///< Such a chunk claims to be huge, and has many portions.
  uint64_t slow_number = kNone;  ///< It waits until `slow_until` later ones have been processed.
  uint64_t slow_until = 0;
  std::set<uint64_t> unreadable;
  std::set<uint64_t> unprocessable;
  uint64_t unfinishable = kNone;
  std::string folder = temporary_folder();

  std::vector<uint64_t> committed;
  std::atomic<uint64_t> processed = 0;
  std::atomic<uint64_t> shelved = 0;
  std::atomic<size_t> results = 0;
  std::atomic<bool> has_broken_promise = false;
  uint64_t last_saved = 0;

  static constexpr uint64_t kInChunk = 3;

  uint64_t numbers() const { return first_of(inputs.size()); }

  void run(unsigned threads) {
    finished_ = std::vector<std::atomic<bool>>(numbers());
    const std::string path = files_.write("empty", "");
    const std::vector<tokmill::Input> listed(inputs.size(), {path, *status_of(path)});
    CorpusJob job{[this] { return std::make_unique<Worker>(*this); },
                  [this] { return std::make_unique<Result>(*this); }};
    job.folder = folder;
    job.prepare_save = [this](const CorpusPosition& /*position*/) {
      return [this, count = committed.size()] { save(count); };
    };
    job.open = [&](auto& /*options*/, const tokmill::Input& input, ReadPoint /*start*/, uint64_t) {
      return open(size_t(&input - listed.data()));
    };
    run_corpus_job(job, {.chunk_size = 64}, listed, {.threads = threads});
  }

 private:
  class NumberFeed final : public Feed {
   public:
    NumberFeed(const Trial& trial, uint64_t begin, uint64_t end)
        : trial_(trial), next_(begin), end_(end) {}

    bool next(Chunk& chunk, Cutter* /*cutter*/) override {
      const bool is_large = trial_.large_one_in > 0 && next_ / kInChunk % trial_.large_one_in == 0;
      if (is_large) chunk.before_growing(size_t{40} << 20);
      for (const uint64_t end = next_ + kInChunk; next_ < end; ++next_) {
        if (trial_.unreadable.contains(next_)) throw Error("cannot read {}", next_);
        chunk.add_cell({Cell::Kind::kText}, fmt::format("{:<{}}", next_, is_large ? 200 : 1));
      }
      chunk.next_offset = next_;
      std::this_thread::yield();
      return next_ < end_;
    }

   private:
    const Trial& trial_;
    uint64_t next_;
    uint64_t end_;
  };

  struct Result final : BatchResult {
    explicit Result(Trial& owner) : trial(owner) {
      ++trial.results;
      ballast.room_for(trial.result_size);
    }

    void transfer(Transfer& transfer) override {
      trial.shelved += !transfer.is_measuring();
      transfer.array(numbers);
      transfer.array(ballast);
    }
    void commit(const DocumentBatch& /*batch*/) override {
      trial.committed.insert(trial.committed.end(), numbers.begin(), numbers.end());
    }
    void finish() override {
      for (const uint64_t number : numbers) {
        if (number == trial.unfinishable) throw IoError("cannot finish {}", number);
        if (trial.finished_[number].exchange(true)) trial.has_broken_promise = true;
      }
    }

    Trial& trial;
    std::vector<uint64_t> numbers;
    Buffer<char> ballast;
  };

  struct Worker final : CorpusWorker {
    explicit Worker(Trial& owner) : trial(owner) {}

    Cutter* cutter() override { return nullptr; }
    void process(DocumentBatch& batch, BatchResult& result) override {
      std::vector<uint64_t>& numbers = static_cast<Result&>(result).numbers;
      numbers.clear();
      for (const TextPart& part : batch.parts) {
        const uint64_t number = *parse_integer<uint64_t>(trim(part.text));
        if (trial.unprocessable.contains(number)) throw Error("cannot process {}", number);
        while (number == trial.slow_number && trial.processed < trial.slow_until)
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
        numbers.push_back(number);
        ++trial.processed;
      }
    }

    Trial& trial;
  };

  uint64_t first_of(size_t input) const {
    uint64_t first = 0;
    for (size_t i = 0; i < input; ++i) first += inputs[i].lanes * inputs[i].chunks * kInChunk;
    return first;
  }

  OpenedInput open(size_t input) const {
    OpenedInput opened{InputFormat::kCsv};
    const uint64_t size = inputs[input].chunks * kInChunk;
    for (uint64_t first = first_of(input); first < first_of(input + 1); first += size)
      opened.feeds.push_back(std::make_unique<NumberFeed>(*this, first, first + size));
    return opened;
  }

  void save(size_t count) {
    const auto is_set = [](const std::atomic<bool>& flag) { return flag.load(); };
    const bool is_sound =
        count > last_saved && std::all_of(&finished_[last_saved], finished_.data() + count, is_set);
    if (!is_sound) has_broken_promise = true;
    last_saved = count;
  }

  test::Folder files_;
  std::vector<std::atomic<bool>> finished_;
};

void fill_at_random(Trial& trial, test::Random& random) {
  for (size_t inputs = 1 + random.below(12); inputs > 0; --inputs)
    trial.inputs.push_back({1 + random.below(3), 1 + random.below(random.one_in(3) ? 120 : 4)});
  trial.result_size = random.pick(std::array{0, 1 << 20, 30 << 20});
  trial.large_one_in = random.pick(std::array{0, 1, 7});
  if (random.one_in(4)) trial.folder = "/nowhere";
}

void require_all_in_order(const Trial& trial) {
  std::vector<uint64_t> expected(trial.numbers());
  std::iota(expected.begin(), expected.end(), 0);
  REQUIRE(trial.committed == expected);
  REQUIRE(trial.last_saved == expected.size());
  REQUIRE(!trial.has_broken_promise);
}

}  // namespace

TEST_CASE("the pool commits in order, finishes once, and saves only what has finished",
          "[pipeline]") {
  const unsigned threads = GENERATE(1U, 2U, 3U, 16U, 256U);
  test::Random random(threads);
  for (int round = 0; round < (threads > 16 ? 5 : 40); ++round) {
    INFO(threads << " threads, round " << round);
    Trial trial;
    fill_at_random(trial, random);
    trial.run(threads);
    require_all_in_order(trial);
  }
}

TEST_CASE("of several failures, the pool throws the earliest", "[pipeline]") {
  const unsigned threads = GENERATE(1U, 4U, 256U);
  test::Random random(threads);
  for (int round = 0; round < (threads > 16 ? 5 : 40); ++round) {
    Trial trial;
    fill_at_random(trial, random);
    // One in a chunk, or reading it would fail before its earlier numbers are processed.
    const auto pick = [&] {
      return random.below(trial.numbers()) / Trial::kInChunk * Trial::kInChunk;
    };
    trial.unreadable = {pick(), pick()};
    trial.unprocessable = {pick(), pick()};
    const uint64_t read = *trial.unreadable.begin();
    const uint64_t processed = *trial.unprocessable.begin();
    REQUIRE_THROWS_WITH(trial.run(threads), read <= processed
                                                ? fmt::format("cannot read {}", read)
                                                : fmt::format("cannot process {}", processed));
    REQUIRE(trial.committed.size() == std::min(read, processed));
    REQUIRE(!trial.has_broken_promise);
  }
}

TEST_CASE("a failed write keeps the last checkpoint before it", "[pipeline]") {
  Trial trial;
  trial.inputs = {{3, 100}};
  trial.unfinishable = 200 * Trial::kInChunk;
  CHECK_THROWS_AS(trial.run(GENERATE(1U, 8U)), IoError);
  CHECK(trial.last_saved == trial.unfinishable);
  CHECK(!trial.has_broken_promise);
}

TEST_CASE("one slow batch holds up no other, and what waits for it stays bounded", "[pipeline]") {
  Trial trial;
  trial.inputs = {{1, 2000}};
  trial.result_size = 1 << 20;
  trial.slow_number = 0;
  trial.slow_until = trial.numbers() - Trial::kInChunk;
  trial.run(4);
  require_all_in_order(trial);
  CHECK(trial.shelved > 3000);
  CHECK(trial.shelved <= 2 * 2000 + 100);  // Out and back, and seldom twice.
  CHECK(trial.results < 100);
}
