#include "lib/transform/pack.hpp"

#include "formats/base/error.hpp"
#include "formats/tokenizer/dictionary.hpp"
#include "lib/transform/best_fit.hpp"
#include "lib/transform/dataset_tokenizer.hpp"
#include "lib/transform/row_writer.hpp"
#include "lib/transform/windows.hpp"

namespace tokmill {
namespace {

/// What the lengths of some documents mean for rows. A document is whole rows and a rest.
struct ItemCounts {
  std::map<uint32_t, uint64_t> by_length;
  uint64_t packed_documents = 0;
  uint64_t split_documents = 0;
  uint64_t longest = 0;

  void add(uint64_t length, uint32_t capacity) {
    longest = std::max(longest, length);
    packed_documents += length > 0;
    split_documents += length > capacity;
    if (length >= capacity) {
      by_length[capacity] += length / capacity;
      length %= capacity;
    }
    if (length > 0) ++by_length[uint32_t(length)];
  }

  void add(const ItemCounts& more) {
    for (const auto& [length, count] : more.by_length) by_length[length] += count;
    packed_documents += more.packed_documents;
    split_documents += more.split_documents;
    longest = std::max(longest, more.longest);
  }

  uint64_t items() const {
    uint64_t sum = 0;
    for (const auto& [length, count] : by_length) sum += count;
    return sum;
  }
};

ItemCounts count_items(const DatasetReader& source, uint32_t capacity, unsigned threads) {
  const int id_bits = std::countr_zero(size_of(source.layout().type));
  std::vector<ItemCounts> by_thread(threads);
  RangeDealer dealer({&source, 1}, false);
  take_turns(threads, [&](Seat& seat) {
    ItemCounts counts;
    RangeDealer::Dealt dealt;
    while (seat.take([&] { return dealer.next(dealt); })) {
      DocumentScanner scanner(source, dealt.range);
      for (DocumentExtent document; scanner.next(document);)
        counts.add(document.size >> id_bits, capacity);
    }
    by_thread[seat.thread()] = std::move(counts);
  });
  ItemCounts all;
  for (const ItemCounts& counts : by_thread) all.add(counts);
  return all;
}

/// Items get their rows in the order of the source, and so in the block's turn.
void feed_items(const DocumentBlock& block, const RowLayout& layout, BestFit& rows,
                RecordSorter::Feeder& feeder, Seat& seat) {
  const int id_bits = std::countr_zero(layout.id_size());
  const auto for_each_item = [&](auto visit) {
    const uint64_t row_size = layout.capacity << id_bits;
    for (size_t i = 0; i < block.size(); ++i) {
      const uint64_t size = block.document(0, i).extent.size;
      for (uint64_t at = 0; at < size; at += row_size) visit(i, at, std::min(size - at, row_size));
    }
  };
  const auto take_row = [&](uint64_t size) { return rows.take_row(uint32_t(size >> id_bits)); };
  seat.wait();
  // A document that is not held may have too many items to list.
  std::vector<uint64_t> taken;
  if (block.is_held()) {
    for_each_item(
        [&](size_t /*index*/, uint64_t /*at*/, uint64_t size) { taken.push_back(take_row(size)); });
    seat.pass();
  }
  Buffer<char> scratch;
  auto next = taken.begin();
  for_each_item([&](size_t index, uint64_t at, uint64_t size) {
    layout.add_item(block, index, at, size, block.is_held() ? *next++ : take_row(size), feeder,
                    scratch);
  });
}

/// Windows that overlap would repeat text within a row if they were joined, as a document's
/// sequences are.
void check_windows_stay_whole(const PackOptions& options, const StoredDataset& source) {
  const bool joins = source.layout.documents != source.layout.sequences;
  const auto stays_whole = [&](WindowShape shape) {
    return shape.stride == 0 || (!joins && shape.length <= options.length);
  };
  if (std::ranges::all_of(windows_of(source), stays_whole)) return;
  throw Error(
      "{} was made with --stride, so its windows overlap, and packing would join or cut them; "
      "encode it without --stride",
      source.prefix);
}

/// `read` gets the files of any tokenizer that it needs.
uint64_t find_pad_id(const PackOptions& options, const StoredDataset& source, const RunOptions& run,
                     std::vector<std::string>& read) {
  const bool wants_end = options.pad_token == PadToken::kEos;
  const bool has_tokenizer = source.manifest && !source.manifest->tokenizer.is_null();
  if (options.tokenizer.name.empty()) {
    if (is_fairseqs(source.layout.format) && !has_tokenizer)
      return wants_end ? Dictionary::kEos : Dictionary::kPad;
    if (wants_end && has_tokenizer && source.manifest->options["eos"].is_object())
      return source.manifest->options["eos"].at("id").count();
  }
  TokenizerSource found = find_tokenizer(options.tokenizer, source.prefix, run, "or a number");
  const TokenId id = found.tokenizer().find(wants_end ? found.find_eos() : found.find_pad());
  read = found.all_paths();
  return id;
}

void check_options(const PackOptions& options, const StoredDataset& source) {
  const uint64_t known = source.vocabulary_size();
  const uint64_t highest =
      known > 0 ? known - 1 : highest_value(source.layout.type) - uint64_t(source.layout.id_bias());
  if (options.pad_id > highest) throw UsageError("--pad-id: this dataset's ids end at {}", highest);
  check_windows_stay_whole(options, source);
  if (source.has(kBoundariesLayer))
    throw Error("{} is packed already; pack the dataset that it was made from", source.prefix);
}

std::vector<Layer> layers_to_pack(const StoredDataset& source, const RunOptions& run) {
  std::vector<Layer> layers;
  for (const Layer& layer : source.layers) {
    if (layer == kIdsLayer || layer.can_be_packed()) {
      layers.push_back(layer);
    } else {
      run.warn(fmt::format("the {} are left out", layer.name));
    }
  }
  return layers;
}

void check_conversations_fit(const StoredDataset& source, const ItemCounts& counts,
                             uint64_t length) {
  if (!source.has(kMaskLayer) || counts.split_documents == 0) return;
  throw Error(
      "{0} of the documents in {1} would not fit a row of {2}; with a mask they are taken for "
      "conversations, and none is ever cut. The longest has {3} tokens, so raise --length, or "
      "leave them out with tokmill select --max-tokens {2}",
      counts.split_documents, source.prefix, length, counts.longest);
}

}  // namespace

PackResult pack(PackOptions options, const RunOptions& run) {
  const StoredDataset source = open_source(options.common.source, true);
  std::vector<std::string> also_read;
  if (options.pad_token) options.pad_id = find_pad_id(options, source, run, also_read);
  check_options(options, source);
  if (!options.common.force) refuse_to_empty_from({&source, 1}, options.common.prefix);
  const std::vector<Layer> layers = layers_to_pack(source, run);
  const OpenSource opened(source, layers);
  const ItemCounts counts = count_items(opened.layer(0), uint32_t(options.length), run.threads);
  check_conversations_fit(source, counts, options.length);
  BestFit rows(counts.by_length, uint32_t(options.length));
  PackResult result{.rows = rows.rows(),
                    .packed_documents = counts.packed_documents,
                    .split_documents = counts.split_documents,
                    .empty_documents = source.layout.documents - counts.packed_documents};
  result.pad_id = options.pad_id;
  result.padding = result.rows * options.length - source.ids();
  std::vector<Layer> written = layers;
  written.push_back(kBoundariesLayer);
  NewDataset output(options.common.prefix, {&source, 1}, shape_of(source), written,
                    Json::Object{{"command", "pack"},
                                 {"length", options.length},
                                 {"pad_id", options.pad_id ? Json(*options.pad_id) : Json()}},
                    run, {.also_read = also_read});
  Json& step = output.manifest().steps.back();
  step.set("padding", result.padding);
  step.set("split_documents", result.split_documents);
  step.set("empty_documents", result.empty_documents);

  const RowLayout layout{opened, layers, options.length, options.pad_id};
  RecordSorter sorter(options.common.memory.beside(options.common.prefix), run.threads,
                      {std::max<uint64_t>(result.rows, 1) - 1, counts.items(), opened.size()});
  opened.scan(run, [&](Seat& seat) {
    return [&, feeder = &sorter.feeder(seat.thread())](const DocumentBlock& block) {
      feed_items(block, layout, rows, *feeder, seat);
    };
  });
  output.layer(0).on_progress = [&](uint64_t done) { run.progress(done, source.parts[0].size); };
  RowWriter::OpenRow carried;
  sorter.drain([&](Seat& seat) {
    return std::bind_front(&RowWriter::write,
                           std::make_shared<RowWriter>(layout, output, carried, seat));
  });
  result.manifest = output.publish();
  return result;
}

}  // namespace tokmill
