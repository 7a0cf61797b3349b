#pragma once

#include <functional>
#include <memory>

#include "lib/corpus/chunk.hpp"
#include "lib/corpus/inputs.hpp"

/// A feed for each way of reading an input. Each starts at `offset`, which is 0 or the
/// Chunk::next_offset of an earlier feed.
namespace tokmill {

/// An input, or as much of it as is known so far.
struct OpenedInput {
  InputFormat format = InputFormat::kText;
  bool transcoded = false;
  std::vector<Doubt> doubts;
  Feeds feeds;  ///< At least one. Each can be read without those before it.
  /// Opens what follows these feeds, if anything does.
  std::function<OpenedInput()> open_rest;
  FrameRange frames;                ///< Those that the feed reads.
  Stream::Compression compression;  ///< Each feed has its own decoders.
};

/// Finds out what an input is, and picks its feeds. It does not look for frames beyond one that is
/// longer than `longest_frame`.
OpenedInput open_feeds(const InputOptions& options, const Input& input, ReadPoint start,
                       uint64_t longest_frame);

/// The same for a file in an archive, whose `stream` is decompressed already.
OpenedInput open_member_feeds(const InputOptions& options, const Input& member,
                              std::unique_ptr<Stream> stream, bool was_compressed, uint64_t offset);

/// Text or JSONL that can seek, up to `limit`. Its chunks need load_range().
std::unique_ptr<Feed> range_feed(const InputOptions& options, SharedSource source, uint64_t offset,
                                 uint64_t limit);
/// Reads a chunk whose bytes are still in a file. Safe from several threads.
void load_range(const InputOptions& options, Chunk& chunk, Cutter* cutter);

/// Text or JSONL that cannot seek.
std::unique_ptr<Feed> stream_feed(const InputOptions& options, InputFormat format,
                                  std::unique_ptr<Stream> stream, uint64_t offset);

/// Throws an Error if no header names the columns.
std::unique_ptr<Feed> csv_feed(const InputOptions& options, InputFormat format,
                               std::unique_ptr<Stream> stream, uint64_t offset);

/// A JSON array of records, or records one after another.
std::unique_ptr<Feed> json_feed(const InputOptions& options, std::unique_ptr<Stream> stream,
                                uint64_t offset);

/// The conversion records of a WARC file.
std::unique_ptr<Feed> wet_feed(const InputOptions& options, std::unique_ptr<Stream> stream,
                               uint64_t offset);

/// One for each row group. Offsets count rows, as they do for Arrow.
Feeds parquet_feeds(const InputOptions& options, const Input& input, const SharedSource& source,
                    uint64_t offset);
/// The bytes that those would read, from the start.
std::vector<ByteRange> find_parquet_ranges(const InputOptions& options, const Input& input,
                                           SharedSource source);
/// The row that Input::begin stands for.
uint64_t first_parquet_row(const Input& input);

std::unique_ptr<Feed> arrow_file_feed(const InputOptions& options, const std::string& name,
                                      SharedSource source, uint64_t offset);
std::unique_ptr<Feed> arrow_stream_feed(const InputOptions& options, const std::string& name,
                                        std::unique_ptr<Stream> stream, uint64_t offset);

/// The files of a tar archive. It sets the member and the format of each chunk.
std::unique_ptr<Feed> archive_feed(const InputOptions& options, const Input& input,
                                   std::unique_ptr<Stream> stream, ReadPoint start);

/// One empty chunk, which only accounts for an input's size.
std::unique_ptr<Feed> empty_feed(uint64_t raw_size);

}  // namespace tokmill
