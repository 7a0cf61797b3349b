#include "lib/transform/curate/draw.hpp"

#include "lib/sort/record_sorter.hpp"
#include "lib/transform/split_mix.hpp"

namespace tokmill {

uint64_t Draw::key_of(uint64_t number) const { return split_mix(seed, number); }

Draw::Result Draw::run(const DatasetReader& dataset, const MemoryBudget& budget,
                       unsigned threads) const {
  const uint64_t documents = dataset.layout().documents;
  const size_t id_size = size_of(dataset.layout().type);
  // A small dataset may be drawn thousands of times.
  threads = unsigned(std::min<uint64_t>(threads, documents / 4096 + 1));
  RecordSorter sorter(budget, threads, {.records = documents, .bytes = documents * sizeof tokens});
  RangeDealer dealer({&dataset, 1}, false);
  take_turns(threads, [&](Seat& seat) {
    const Admits admits = make_admits ? make_admits() : nullptr;
    RecordSorter::Feeder& feeder = sorter.feeder(seat.thread());
    RangeDealer::Dealt dealt;
    while (seat.take([&] { return dealer.next(dealt); })) {
      DocumentScanner scanner(dataset, dealt.range);
      uint64_t number = dealt.range.begin;
      for (DocumentExtent document; scanner.next(document); ++number) {
        const uint64_t length = document.size / id_size;
        if (length > 0 && (!admits || admits(number, length)))
          feeder.add({key_of(number), number}, bytes_of_value(length));
      }
    }
  });

  Result result;
  sorter.drain([&](Seat& seat) {
    return [&](const RecordSorter::Batch& batch) {
      const auto length_at = [&](size_t i) {
        return load<uint64_t>(batch.records[i].bytes.data());
      };
      seat.wait();
      uint64_t before = result.drawn.tokens;
      size_t taken = 0;
      for (; taken < batch.records.size() && result.drawn.tokens < tokens; ++taken)
        result.drawn.tokens += length_at(taken);
      result.drawn.documents += taken;
      if (taken > 0) result.last_key = batch.records[taken - 1].key.major;
      seat.pass();
      for (size_t i = 0; visit && i < taken; ++i) {
        visit(seat.thread(), {batch.records[i].key.minor, before, length_at(i)});
        before += length_at(i);
      }
    };
  });
  return result;
}

}  // namespace tokmill
