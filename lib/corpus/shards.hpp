#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lib/corpus/boundaries.hpp"
#include "lib/corpus/inputs.hpp"
#include "lib/io/stream.hpp"

namespace tokmill {

/// A stretch of one input that holds whole records, except where a long document was cut.
struct Shard {
  size_t input = 0;
  InputFormat format = InputFormat::kText;
  bool starts_input = false;
  uint64_t raw_size = 0;  ///< Its share of the input's size on disk.

  /// For a file that can seek: the range in which the shard begins, if it is not empty. It runs on
  /// to where the next one begins.
  std::shared_ptr<const File> file;
  uint64_t offset = 0;

  // Once loaded:
  Buffer<char> bytes;
  Boundary begin{0};
  Boundary end{0};
  bool overflows = false;  ///< Its last record passes the size limit, and is not all there.
  std::vector<Buffer<char>> spare;  ///< Room for texts that are not in `bytes`.

  std::span<char> text() { return {bytes.data() + begin.at, end.at - begin.at}; }
};

/// Deals out the inputs as shards, in order.
class ShardSource {
 public:
  ShardSource(const InputOptions& options, std::span<const Input> inputs);

  /// False at the end. One thread at a time: a pipe or compressed file is read here.
  bool next(Shard& shard, Cutter* cutter);

  /// Reads a shard that next() has only placed. Safe from several threads.
  void load(Shard& shard, Cutter* cutter) const;

 private:
  void open_input();
  void read_stream(Shard& shard, Cutter* cutter);
  void skip_rest_of_line();

  const InputOptions& options_;
  std::span<const Input> inputs_;
  size_t step_;  // Boundaries are sought this many bytes at a time.
  size_t size_;  // A multiple of that.

  size_t input_ = 0;
  InputFormat format_ = InputFormat::kText;
  uint64_t offset_ = 0;
  std::shared_ptr<const File> file_;
  std::unique_ptr<Stream> stream_;
  Buffer<char> carried_;  // What the stream gave around and after the last boundary.
  Boundary carried_begin_{0};
};

}  // namespace tokmill
