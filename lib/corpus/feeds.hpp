#pragma once

#include <memory>

#include "lib/corpus/inputs.hpp"
#include "lib/corpus/shard.hpp"
#include "lib/io/stream.hpp"

/// A feed for each way of reading an input. Each starts at `offset`, which is 0 or the
/// Shard::next_offset of an earlier feed.
namespace tokmill {

struct OpenedInput {
  InputFormat format = InputFormat::kText;
  bool transcoded = false;
  std::vector<Doubt> doubts;
  Feeds feeds;  ///< At least one. Each can be read without those before it.
};

/// Finds out what an input is, and picks its feeds.
OpenedInput open_feeds(const InputOptions& options, const Input& input, uint64_t offset);

/// Where a record starts at or soon after `from`, which is not 0, or else the file's size. Nothing
/// if the input can only be read from its start.
std::optional<uint64_t> find_record(const InputOptions& options, const Input& input, uint64_t from);

/// Text or JSONL that can seek, up to `limit`. Its shards need load_range().
std::unique_ptr<Feed> range_feed(const InputOptions& options, File file, uint64_t offset,
                                 uint64_t limit);
/// Reads a shard whose bytes are still in a file. Safe from several threads.
void load_range(const InputOptions& options, Shard& shard, Cutter* cutter);

/// Text or JSONL that cannot seek.
std::unique_ptr<Feed> stream_feed(const InputOptions& options, InputFormat format,
                                  std::unique_ptr<Stream> stream, uint64_t offset);

/// Throws an Error if no header names the columns.
std::unique_ptr<Feed> csv_feed(const InputOptions& options, InputFormat format,
                               std::unique_ptr<Stream> stream, uint64_t offset);

/// A JSON array of records, or records one after another.
std::unique_ptr<Feed> json_feed(const InputOptions& options, std::unique_ptr<Stream> stream,
                                uint64_t offset);

/// One for each row group. Offsets count rows.
Feeds parquet_feeds(const InputOptions& options, const Input& input, uint64_t offset);

}  // namespace tokmill
