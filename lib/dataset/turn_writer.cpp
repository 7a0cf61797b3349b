#include "lib/dataset/turn_writer.hpp"

namespace tokmill {

void TurnWriter::append(const DatasetReader& source, uint64_t offset, uint64_t size) {
  // Small stretches often follow one another, and are then read together.
  constexpr uint64_t kSmall = uint64_t{32} << 10;
  if (size < kSmall) {
    if (window_source_ != &source) window_ = {};
    window_source_ = &source;
    return append(source.read_bytes(offset, size, window_));
  }
  constexpr uint64_t kPiece = uint64_t{512} << 10;
  for (uint64_t at = 0; at < size; at += kPiece) {
    source.append_bytes(offset + at, std::min(kPiece, size - at), batch_.bytes);
    write_if_full();
  }
}

void TurnWriter::add_document(const DatasetReader& source, const DocumentExtent& extent) {
  const size_t id_size = size_of(source.layout().type);
  const auto add_sequence = [&](DatasetReader::Sequence sequence) {
    append(source, sequence.offset, sequence.length * id_size);
    end_sequence();
  };
  if (extent.sequences == 1) {
    add_sequence({extent.offset, uint32_t(extent.size / id_size)});
  } else {
    source.for_each_sequence(extent.first_sequence, extent.first_sequence + extent.sequences,
                             add_sequence);
  }
  end_document();
}

void TurnWriter::add_filled_sequence(const Layer& layer, uint64_t length) {
  assert(layer.can_be_filled() && layer.type == IdType::kUint8);
  constexpr uint64_t kPiece = uint64_t{512} << 10;
  for (uint64_t at = 0; layer.filler && at < length; at += kPiece) {
    const uint64_t size = std::min(kPiece, length - at);
    batch_.bytes.set_end(std::fill_n(batch_.bytes.room_for(size), size, char(*layer.filler)));
    write_if_full();
  }
  end_sequence();
}

void TurnWriter::write_now() {
  batch_.seal();
  seat_.wait();
  writer_.place(batch_);
  writer_.write(batch_);
  batch_.clear();
}

void TurnWriter::end_task(std::span<TurnWriter> writers, const std::function<void()>& in_turn) {
  Seat& seat = writers.front().seat_;
  for (TurnWriter& each : writers) each.batch_.seal();
  seat.wait();
  for (TurnWriter& each : writers) each.writer_.place(each.batch_);
  if (in_turn) in_turn();
  seat.pass();
  for (TurnWriter& each : writers) {
    if (!each.batch_.bytes.empty()) each.writer_.write(each.batch_);
    each.batch_.clear();
  }
}

}  // namespace tokmill
