#include "lib/sort/record_exchange.hpp"

#include "formats/base/error.hpp"
#include "lib/io/checksum.hpp"
#include "lib/io/parallel.hpp"

namespace tokmill {
namespace {

struct Section {
  uint64_t end = 0;
  uint64_t crc32 = 0;
};

void receive_section(const File& file, size_t section, size_t sections,
                     RecordSorter::Feeder& feeder) {
  const auto check = [&](bool is_sound) {
    if (!is_sound) throw Error("{} is damaged; run the stage that wrote it again", file.name());
  };
  const uint64_t size = file.status().size;
  check(size >= sections * sizeof(Section));
  const uint64_t table_at = size - sections * sizeof(Section);
  const auto read_entry = [&](size_t number) {
    char bytes[sizeof(Section)];
    file.read_at(table_at + number * sizeof bytes, bytes);
    return load<Section>(bytes);
  };
  const uint64_t begin = section > 0 ? read_entry(section - 1).end : 0;
  const auto [end, crc32] = read_entry(section);
  check(begin <= end && end <= table_at && read_entry(sections - 1).end == table_at);
  check(Checksum::of(file, begin, end - begin).crc32 == crc32);

  constexpr size_t kHeader = sizeof(RecordSorter::Key) + sizeof(uint32_t);
  Buffer<char> held;
  read_in_blocks(file, begin, end - begin, [&](std::string_view block) {
    held.append(block);
    std::string_view rest = view(held);
    while (rest.size() >= kHeader) {
      const auto bytes = load<uint32_t>(rest.data() + sizeof(RecordSorter::Key));
      if (rest.size() < kHeader + bytes) break;
      feeder.add(load<RecordSorter::Key>(rest.data()), rest.substr(kHeader, bytes));
      rest.remove_prefix(kHeader + bytes);
    }
    held.erase_front(held.size() - rest.size());
  });
}

}  // namespace

void send_records(RecordSorter& sorter, std::span<const uint64_t> lowest_majors, OutputFile& file) {
  assert(std::ranges::is_sorted(lowest_majors) && lowest_majors.front() == 0);
  std::vector<Checksum> sums(lowest_majors.size());
  uint64_t size = 0;
  sorter.drain([&](Seat& seat) {
    return [&](const RecordSorter::Batch& batch) {
      std::string bytes;
      std::vector<std::pair<size_t, Checksum>> stretches;
      for (auto next = batch.records.begin(); next != batch.records.end();) {
        const auto later = std::ranges::upper_bound(lowest_majors, next->key.major);
        const size_t start = bytes.size();
        for (; next != batch.records.end(); ++next) {
          if (later != lowest_majors.end() && next->key.major >= *later) break;
          append_value(bytes, next->key);
          append_value(bytes, uint32_t(next->bytes.size()));
          bytes += next->bytes;
        }
        stretches.emplace_back(later - lowest_majors.begin() - 1,
                               Checksum::of(std::string_view(bytes).substr(start)));
      }
      seat.wait();
      for (const auto& [section, sum] : stretches) sums[section].append(sum);
      const uint64_t offset = std::exchange(size, size + bytes.size());
      seat.pass();
      file.write_at(offset, bytes);
    };
  });
  std::vector<Section> table;
  table.reserve(sums.size());
  for (const Checksum sum : sums)
    table.push_back({(table.empty() ? 0 : table.back().end) + sum.size, sum.crc32});
  file.write_at(size, bytes_of(table));
}

void receive_records(std::span<const std::string> paths, size_t section, unsigned threads,
                     RecordSorter& sorter) {
  in_parallel(std::min<size_t>(threads, paths.size()), [&](size_t thread) {
    for (size_t i = thread; i < paths.size(); i += threads)
      receive_section(File(paths[i]), section, paths.size(), sorter.feeder(thread));
  });
}

}  // namespace tokmill
