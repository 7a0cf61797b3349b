#pragma once

#include "lib/os/file_system.hpp"
#include "lib/sort/record_sorter.hpp"

/// Sorted records on their way from each machine to all the others. A machine writes one file, with
/// a section for each reader:
///
///     section... | for each section: uint64 end, uint64 CRC-32
///
/// A record is its key, its size in four bytes, and its bytes.
namespace tokmill {

/// Drains the sorter. `lowest_majors` says where each section begins, and starts with 0.
void send_records(RecordSorter& sorter, std::span<const uint64_t> lowest_majors, OutputFile& file);

/// Adds a section of each file, which are as many as the sections. Throws an Error if one is
/// damaged.
void receive_records(std::span<const std::string> paths, size_t section, unsigned threads,
                     RecordSorter& sorter);

}  // namespace tokmill
