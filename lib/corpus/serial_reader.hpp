#pragma once

#include "lib/corpus/chunk_source.hpp"
#include "lib/corpus/portions.hpp"
#include "lib/corpus/records.hpp"

namespace tokmill {

/// Reads whole documents on the calling thread, and leaves their faults to the caller.
class SerialReader {
 public:
  SerialReader(const InputOptions& options, std::span<const Input> inputs, ReadPoint start = {})
      : options_(options), source_(options, inputs, 0, start, 1), reader_(options) {}

  /// False at the end. The texts are valid until the next call.
  bool next(DocumentBatch& batch) {
    for (bool has_read = false; !has_read;) {
      const auto offer = source_.offer();
      if (!offer) return false;
      chunk_.clear();
      source_.claim(*offer);
      has_read = ChunkSource::read(*offer->lane, chunk_, nullptr);
      source_.release(offer->lane, has_read);
    }
    if (chunk_.error) std::rethrow_exception(chunk_.error);
    load_range(options_, chunk_, nullptr);
    reader_.read(chunk_, batch);
    unpack(batch, options_.keep_empty);
    return true;
  }

 private:
  const InputOptions& options_;
  ChunkSource source_;
  RecordReader reader_;
  Chunk chunk_;
};

}  // namespace tokmill
