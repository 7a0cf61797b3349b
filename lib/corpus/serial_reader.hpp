#pragma once

#include "lib/corpus/records.hpp"
#include "lib/corpus/shard_source.hpp"

namespace tokmill {

/// Reads whole documents on the calling thread, and leaves their faults to the caller.
class SerialReader {
 public:
  SerialReader(const InputOptions& options, std::span<const Input> inputs, uint64_t offset = 0)
      : options_(options), source_(options, inputs, 0, offset, 1), reader_(options) {}

  /// False at the end. The texts are valid until the next call.
  bool next(DocumentBatch& batch) {
    if (source_.is_exhausted()) return false;
    std::unique_lock lock(mutex_);
    source_.read(lock, nullptr);
    source_.take(shard_);
    if (shard_.error) std::rethrow_exception(shard_.error);
    load_range(options_, shard_, nullptr);
    reader_.read(shard_, batch);
    return true;
  }

 private:
  const InputOptions& options_;
  std::mutex mutex_;
  ShardSource source_;
  RecordReader reader_;
  Shard shard_;
};

}  // namespace tokmill
