#pragma once

#include "lib/dataset/document_scanner.hpp"
#include "lib/dataset/writer.hpp"
#include "lib/io/turns.hpp"

namespace tokmill {

/// Gathers what one thread's task adds to a DatasetWriter. That gets its place in the task's turn,
/// and is written afterwards. If it grows too large, the rest of the task runs in its turn.
class TurnWriter {
 public:
  TurnWriter(DatasetWriter& writer, Seat& seat) : writer_(writer), seat_(seat) {}

  void append(std::string_view bytes) {
    batch_.bytes.append(bytes);
    write_if_full();
  }
  void append(const DatasetReader& source, uint64_t offset, uint64_t size);
  void end_sequence() { batch_.sequence_ends.push_back(batch_.bytes.size()); }
  void end_document() { batch_.document_ends.push_back(uint32_t(batch_.sequence_ends.size())); }

  /// `lengths` are uint32 values, in memory of any alignment.
  void add_document(std::string_view lengths, size_t id_size, std::string_view bytes) {
    uint64_t end = batch_.bytes.size();
    while (!lengths.empty()) {
      end += take_value<uint32_t>(lengths) * id_size;
      batch_.sequence_ends.push_back(end);
    }
    end_document();
    append(bytes);
  }
  /// Of any size.
  void add_document(const DatasetReader& source, const DocumentExtent& extent);

  /// A whole sequence, for one of so many ids whose source lacks the layer.
  void add_filled_sequence(const Layer& layer, uint64_t length);

  /// Ends a task for all these, which have the same seat. It calls any `in_turn` in its turn.
  static void end_task(std::span<TurnWriter> writers,
                       const std::function<void()>& in_turn = nullptr);

 private:
  static constexpr size_t kMostBytes = size_t{3} << 20;

  void write_if_full() {
    if (batch_.bytes.size() + batch_.sequence_ends.size() * 12 >= kMostBytes) [[unlikely]]
      write_now();
  }
  void write_now();

  DatasetWriter& writer_;
  Seat& seat_;
  PackedBatch batch_;
  const DatasetReader* window_source_ = nullptr;
  DatasetReader::Window window_;
};

}  // namespace tokmill
