#include "lib/sinks/export.hpp"

#include "formats/dataset/foreign_names.hpp"
#include "lib/io/turns.hpp"
#include "lib/sinks/sink.hpp"

namespace tokmill {
namespace {

bool is_table_format(DatasetFormat format) {
  return format == DatasetFormat::kHf || format == DatasetFormat::kParquet;
}

std::unique_ptr<Sink> make_sink(const SinkSettings& settings) {
  if (is_table_format(settings.format)) return table_sink(settings);
  return settings.format == DatasetFormat::kMds ? mds_sink(settings) : array_sink(settings);
}

SinkSettings settings_for(const DatasetShape& shape, std::span<const Layer> layers,
                          const Manifest& manifest) {
  const bool is_packed = std::ranges::count(layers, kBoundariesLayer) > 0;
  const auto pads = [](const Json& step) { return !step["pad_id"].is_null(); };
  return {.format = shape.format,
          .type = shape.type,
          .has_mask = std::ranges::count(layers, kMaskLayer) > 0,
          .is_packed = is_packed,
          .is_padded = is_packed && std::ranges::any_of(manifest.steps, pads),
          .tokenizer = manifest.tokenizer["name"].string_or("unknown")};
}

/// There is always one. `most_ids`, unless it is 0, takes the place of the sink's own room.
std::vector<PartExtent> plan_parts(const DatasetReader& dataset, Sink::Room room,
                                   uint64_t most_ids) {
  if (most_ids > 0) room = {.ids = most_ids, .ids_a_row = 0, .has_rows = room.has_rows};
  std::vector<PartExtent> parts(1);
  const auto add = [&](uint64_t sequences, uint64_t ids) {
    const PartExtent last = parts.back();
    const uint64_t needed = last.ids + ids + (last.sequences + sequences) * room.ids_a_row;
    if (last.sequences > 0 && ids > 0 && needed > room.ids)
      parts.push_back({.first_sequence = last.first_sequence + last.sequences,
                       .documents = {last.documents.end, last.documents.end}});
    parts.back().sequences += sequences;
    parts.back().ids += ids;
  };
  const auto add_row = [&](uint32_t length) {
    if (room.has_rows) add(1, length);
  };
  const size_t id_size = size_of(dataset.layout().type);
  DocumentScanner scanner(dataset, {0, dataset.layout().documents});
  for (DocumentExtent document; scanner.next(document, add_row);) {
    if (!room.has_rows) add(document.sequences, document.size / id_size);
    ++parts.back().documents.end;
  }
  return parts;
}

}  // namespace

bool can_hold(DatasetFormat format, const Layer& layer) {
  if (layer == kIdsLayer || has_index(format)) return true;
  return layer == kMaskLayer ? is_foreign(format)
                             : layer == kBoundariesLayer && is_table_format(format);
}

void check_can_write(DatasetFormat format) {
  if (is_foreign(format)) make_sink({format});
}

void export_staged(Publisher& publisher, const DatasetShape& shape, std::span<const Layer> layers,
                   Manifest& manifest, const RunOptions& run) {
  if (!is_foreign(shape.format)) return;
  std::vector<StagedLayer> staged;
  for (const Layer& layer : layers) {
    assert(can_hold(shape.format, layer));
    const std::string stem = layer.stem();
    staged.push_back({layer,
                      {publisher.prefix() + stem, File(publisher.keep_back(stem + ".idx")),
                       File(publisher.keep_back(stem + ".bin"))}});
  }
  const std::unique_ptr<Sink> sink = make_sink(settings_for(shape, layers, manifest));
  const std::vector<PartExtent> parts =
      plan_parts(staged[0].reader, sink->room(), shape.ids_per_file);

  SinkFolder folder(publisher);
  std::vector<Checksum> sums(layers.size());
  take_turns(unsigned(std::min<size_t>(run.threads, parts.size())), [&](Seat& seat) {
    while (seat.take_one_of(parts.size())) {
      const size_t number = seat.task();
      Part part(staged, parts[number]);
      sink->write_part(part, part_suffix(shape.format, number, parts.size()), folder);
      seat.wait();
      for (size_t i = 0; i < sums.size(); ++i) sums[i].append(part.sums()[i]);
    }
  });
  // A source's ids may have been staged unread, on the word of its manifest.
  for (size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].crc32 == manifest.find(layers[i].stem() + ".bin")->crc32) continue;
    throw Error("{}: the ids do not have the checksum that they should; an input is damaged",
                publisher.prefix());
  }
  sink->finish(parts, folder.list(), folder);
  manifest.outputs = folder.list();
}

}  // namespace tokmill
