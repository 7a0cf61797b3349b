#include "lib/sort/record_sorter.hpp"

#include "lib/io/parallel.hpp"
#include "lib/sort/radix_sort.hpp"

namespace tokmill {
namespace {

// The budget goes to the first two threads' open blocks (a fourth), to their batches and what is
// made of those (a fourth, afterwards), and to the shelf. Each further thread has 8 MiB of its own.
constexpr uint64_t kSmallestBlock = uint64_t{16} << 10;

uint64_t memory_for_blocks(const MemoryBudget& budget, unsigned threads) {
  return std::max<uint64_t>(budget.bytes / 4 / std::max(threads, 2U), uint64_t{2} << 20);
}

uint64_t memory_for_shelf(const MemoryBudget& budget) {
  constexpr uint64_t kForTheProgram = uint64_t{24} << 20;
  return std::max(budget.bytes / 2, kForTheProgram) - kForTheProgram;
}

/// Small enough for a core's cache, if there is the memory to have that many.
uint64_t size_for_buckets(const MemoryBudget& budget) {
  return std::clamp<uint64_t>(budget.bytes / 32, uint64_t{256} << 10, uint64_t{2} << 20);
}

size_t count_buckets(uint64_t wanted, uint64_t spread, uint64_t block_memory) {
  const uint64_t most = std::min<uint64_t>(block_memory / kSmallestBlock, 2048);
  // No more than there are keys, and at least two, so that dealing again makes progress.
  return std::min(std::clamp<uint64_t>(wanted, 2, most) - 1, spread) + 1;
}

Shelf::Options shape_shelf(const MemoryBudget& budget, unsigned threads, uint64_t memory,
                           size_t buckets, uint64_t bytes) {
  const uint64_t writers = uint64_t{threads} * buckets;
  // Each writer ends on a block that is half empty, so there should be several blocks for each.
  const uint64_t wanted =
      std::min(memory_for_blocks(budget, threads) / buckets, bytes / writers / 4);
  const uint64_t block = std::bit_floor(std::clamp<uint64_t>(wanted, kSmallestBlock, 256 << 10));
  return {budget.folder, block, std::min(memory, 2 * bytes + writers * block), threads};
}

/// By the bits in which the majors differ, and then by comparing.
void sort_records(std::span<RecordSorter::Record> records, uint64_t least, uint64_t most) {
  using Record = RecordSorter::Record;
  const int bits = 64 - std::countl_zero(most - least);
  const auto digit = [=](const Record& record, unsigned depth) {
    return uint8_t((record.key.major - least) << (64 - bits) >> (56 - 8 * depth));
  };
  radix_sort(records, 0, unsigned(bits + 7) / 8, digit,
             [](const Record& a, const Record& b) { return a.key < b.key; });
}

}  // namespace

RecordSorter::RecordSorter(const MemoryBudget& budget, unsigned threads, Shape shape)
    : RecordSorter(budget, threads,
                   {.records = shape.records,
                    .bytes = shape.bytes + shape.records * sizeof(Header),
                    .least = {shape.lowest_major, 0},
                    .most = {shape.highest_major, UINT64_MAX}},
                   memory_for_shelf(budget)) {}

RecordSorter::RecordSorter(const MemoryBudget& budget, unsigned threads, const Summary& expected,
                           uint64_t shelf_memory)
    : budget_(budget),
      threads_(threads),
      shelf_memory_(shelf_memory),
      bucket_target_(size_for_buckets(budget)),
      spread_(spread_over(expected)),
      shelf_(shape_shelf(budget, threads, shelf_memory, spread_.buckets, expected.bytes)),
      feeders_(threads) {}

RecordSorter::~RecordSorter() = default;

RecordSorter::Spread RecordSorter::spread_over(const Summary& expected) const {
  const auto half = expected.least.major < expected.most.major ? &Key::major : &Key::minor;
  const uint64_t width = expected.most.*half - expected.least.*half;
  const uint64_t wanted = (expected.memory() + (expected.referred_kib << 10)) / bucket_target_ + 1;
  const size_t buckets = count_buckets(wanted, width, memory_for_blocks(budget_, threads_));
  return {half, expected.least.*half, (__uint128_t{buckets} << 64) / (__uint128_t{width} + 1),
          buckets};
}

RecordSorter::Feeder::Feeder(RecordSorter& sorter) : spread_(sorter.spread_) {
  buckets_.reserve(spread_.buckets);
  while (buckets_.size() < spread_.buckets) buckets_.push_back({{}, Shelf::Writer(sorter.shelf_)});
}

RecordSorter::Feeder& RecordSorter::feeder(size_t thread) {
  assert(thread < feeders_.size());
  if (feeders_[thread] == nullptr) feeders_[thread] = std::make_unique<Feeder>(*this);
  return *feeders_[thread];
}

/// Gives those that are not empty.
std::vector<RecordSorter::Bucket> RecordSorter::close_buckets() {
  std::erase(feeders_, nullptr);
  std::vector<Bucket> buckets(spread_.buckets);
  in_parallel(buckets.size(), threads_, [&](size_t i) {
    for (const std::unique_ptr<Feeder>& each : feeders_) {
      Feeder::Open& open = each->buckets_[i];
      if (open.summary.records == 0) continue;
      buckets[i].summary.add(open.summary);
      buckets[i].tapes.push_back(open.writer.finish());
    }
  });
  feeders_.clear();
  std::erase_if(buckets, [](const Bucket& bucket) { return bucket.tapes.empty(); });
  return buckets;
}

bool RecordSorter::fits_one_thread(const Summary& summary) const {
  constexpr uint64_t kMostReferredKib = uint64_t{64} << 10;
  if (summary.least == summary.most) return true;
  return summary.memory() <= 2 * bucket_target_ && summary.referred_kib <= kMostReferredKib;
}

void RecordSorter::drain(const MakeConsumer& make_consumer) { drain_part(make_consumer, {}); }

/// The `whole` says how all the records together stand to their major keys.
void RecordSorter::drain_part(const MakeConsumer& make_consumer, Batch whole) {
  std::vector<Bucket> all = close_buckets();
  for (Bucket& bucket : all) {
    if (spread_.half == &Key::major) break;
    bucket.batch.continues_major = &bucket != &all.front() || whole.continues_major;
    bucket.batch.ends_major = &bucket == &all.back() && whole.ends_major;
  }
  const auto fits = [this](const Bucket& bucket) { return fits_one_thread(bucket.summary); };
  for (auto next = all.begin(); next != all.end();) {
    const auto large = std::find_if_not(next, all.end(), fits);
    if (large != next) sort_each({next, large}, make_consumer);
    if (large == all.end()) return;
    RecordSorter part(budget_, threads_, large->summary, shelf_memory_ / 8);
    deal_again(*large, part);
    part.drain_part(make_consumer, large->batch);
    next = large + 1;
  }
}

/// Calls `visit(header, bytes)` for each whole record, and returns their size.
template <typename Visit>
size_t RecordSorter::for_each_record(std::string_view stored, Visit visit) {
  std::string_view rest = stored;
  while (rest.size() >= sizeof(Header)) {
    const auto header = load<Header>(rest.data());
    if (rest.size() < sizeof header + header.size) break;
    visit(header, rest.substr(sizeof header, header.size));
    rest.remove_prefix(sizeof header + header.size);
  }
  return stored.size() - rest.size();
}

void RecordSorter::deal_again(const Bucket& bucket, RecordSorter& to) {
  in_parallel(bucket.tapes.size(), [&](size_t i) {
    Feeder& own = to.feeder(i);
    const auto add = [&](const Header& header, std::string_view bytes) {
      own.add(header.key, bytes, uint64_t{header.referred_kib} << 10);
    };
    Buffer<char> stored;
    for (Shelf::Tape tape = bucket.tapes[i]; tape.size > 0;) {
      shelf_.take_block(tape, stored);
      stored.erase_front(for_each_record(view(stored), add));
    }
  });
}

void RecordSorter::sort_each(std::span<const Bucket> buckets, const MakeConsumer& make_consumer) {
  take_turns(unsigned(std::min<size_t>(threads_, buckets.size())), [&](Seat& seat) {
    const Consumer consume = make_consumer(seat);
    Buffer<char> stored;
    Buffer<Record> records;
    while (seat.take_one_of(buckets.size())) {
      const Bucket& bucket = buckets[seat.task()];
      stored.clear();
      records.clear();
      for (const Shelf::Tape tape : bucket.tapes) shelf_.take_all(tape, stored);
      for_each_record(view(stored), [&](const Header& header, std::string_view bytes) {
        records.push_back({header.key, bytes});
      });
      sort_records(records, bucket.summary.least.major, bucket.summary.most.major);
      consume({records, bucket.batch.continues_major, bucket.batch.ends_major});
    }
  });
}

}  // namespace tokmill
