#include "lib/transform/plan.hpp"

#include <atomic>

#include "lib/dataset/turn_writer.hpp"
#include "lib/sort/record_sorter.hpp"

namespace tokmill {
namespace {

/// A record of the sorter is a Label, and then for each of its source's layers either the
/// document's number of sequences, their lengths and their ids, or kElsewhere and its extent.
struct Label {
  uint32_t source;
  uint32_t output;
};
constexpr uint32_t kElsewhere = UINT32_MAX;
/// A larger document is cheap to fetch from anywhere.
constexpr uint64_t kMostCarried = uint64_t{32} << 10;
constexpr size_t kMostRemarks = size_t{1} << 20;

std::vector<Layer> layers_in(const StoredDataset& source, std::span<const Layer> wanted) {
  std::vector<Layer> layers;
  std::ranges::copy_if(wanted, std::back_inserter(layers),
                       [&](const Layer& layer) { return source.has(layer); });
  return layers;
}

class PlanRunner {
 public:
  PlanRunner(const Plan& plan, std::span<const StoredDataset> sources,
             std::span<NewDataset* const> outputs, const RunOptions& run)
      : plan_(plan), outputs_(outputs), layers_(outputs.front()->layers()), run_(run) {
    for (const StoredDataset& stored : sources) {
      const std::vector<Layer> own = layers_in(stored, layers_);
      Source& source = sources_.emplace_back(Source{{stored, own}});
      for (size_t layer = 0; layer < layers_.size(); ++layer)
        (stored.has(layers_[layer]) ? source.copied : source.filled).push_back(layer);
      for (size_t i = 0; i < own.size(); ++i)
        source.id_sizes.push_back(size_of(source.open.layer(i).layout().type));
    }
  }

  void copy_in_order() {
    for (size_t source = 0; source < sources_.size(); ++source) {
      scan(source, [&](Seat& seat) {
        return [this, source, &seat, route = plan_.make_route(),
                writers = open_writers(seat)](const DocumentBlock& block) {
          const std::string remarks = copy_block(source, block, route, *writers, seat);
          TurnWriter::end_task(*writers, [&] {
            if (!remarks.empty()) plan_.on_remarks(remarks);
          });
        };
      });
    }
  }

  void copy_by_keys(const MemoryBudget& budget) {
    RecordSorter sorter(budget, run_.threads, expected_records());
    uint64_t documents_before = 0;
    for (size_t source = 0; source < sources_.size(); ++source) {
      scan(source, [&](Seat& seat) {
        return [=, this, route = plan_.make_route(),
                feeder = &sorter.feeder(seat.thread())](const DocumentBlock& block) {
          feed_block(source, documents_before, block, route, *feeder);
        };
      });
      documents_before += sources_[source].open.layer(0).layout().documents;
    }
    outputs_.front()->layer(0).on_progress = [&run = run_, total = fed_.load()](uint64_t done) {
      run.progress(done, total);
    };
    sorter.drain([&](Seat& seat) {
      return [this, writers = open_writers(seat)](const RecordSorter::Batch& batch) {
        for (const RecordSorter::Record& record : batch.records)
          copy_record(record.bytes, *writers);
        TurnWriter::end_task(*writers);
      };
    });
  }

 private:
  /// For each output, one for each layer.
  using Writers = std::vector<TurnWriter>;

  struct Source {
    OpenSource open;
    std::vector<size_t> id_sizes;  ///< For each of its own layers, like the next.
    std::vector<size_t> copied;    ///< The number of that layer in the outputs.
    std::vector<size_t> filled;    ///< The outputs' other layers.
  };

  void scan(size_t source, const std::function<OpenSource::Visitor(Seat&)>& make_visitor) const {
    const OpenSource& open = sources_[source].open;
    if (plan_.ranges.empty()) return open.scan(run_, make_visitor);
    const DocumentRange range = plan_.ranges[source];
    if (range.begin < range.end) open.scan(range, run_, make_visitor);
  }

  std::shared_ptr<Writers> open_writers(Seat& seat) const {
    auto writers = std::make_shared<Writers>();
    for (NewDataset* output : outputs_) {
      for (size_t layer = 0; layer < layers_.size(); ++layer)
        writers->emplace_back(output->layer(layer), seat);
    }
    return writers;
  }

  /// Calls `visit(index, destination)` for each copy of each document. Returns the remarks, but for
  /// those that grew too many, which `take_remarks` has got.
  template <typename Visit>
  static std::string follow(const Plan::Route& route, size_t source, const DocumentBlock& block,
                            const std::function<void(std::string_view)>& take_remarks,
                            Visit visit) {
    Plan::Routing routing;
    for (size_t i = 0; i < block.size(); ++i) {
      routing.destinations.clear();
      route({source, block, i}, routing);
      for (const Plan::Destination destination : routing.destinations) visit(i, destination);
      if (routing.remarks.size() < kMostRemarks) continue;
      take_remarks(routing.remarks);
      routing.remarks.clear();
    }
    return std::move(routing.remarks);
  }

  std::string copy_block(size_t number, const DocumentBlock& block, const Plan::Route& route,
                         Writers& all, Seat& seat) const {
    const Source& source = sources_[number];
    const auto in_turn = [&](std::string_view remarks) {
      seat.wait();
      plan_.on_remarks(remarks);
    };
    return follow(route, number, block, in_turn, [&](size_t index, Plan::Destination destination) {
      TurnWriter* writers = &all[destination.output * layers_.size()];
      for (size_t i = 0; i < source.copied.size(); ++i) {
        const SourceDocument document = block.document(i, index);
        TurnWriter& writer = writers[source.copied[i]];
        if (document.is_held) {
          writer.add_document(bytes_of(document.lengths), source.id_sizes[i], document.bytes);
        } else {
          writer.add_document(document.layer, document.extent);
        }
      }
      if (!source.filled.empty()) fill_layers(source, block.document(0, index), writers);
    });
  }

  /// Only the lengths of the `ids` are used.
  void fill_layers(const Source& source, const SourceDocument& ids, TurnWriter* writers) const {
    for (const size_t layer : source.filled) {
      ids.for_each_length(
          [&](uint32_t length) { writers[layer].add_filled_sequence(layers_[layer], length); });
      writers[layer].end_document();
    }
  }

  RecordSorter::Shape expected_records() const {
    RecordSorter::Shape shape;
    for (const Source& source : sources_) {
      const IndexLayout& layout = source.open.layer(0).layout();
      shape.records += layout.documents;
      shape.bytes += source.open.size() + layout.documents * sizeof(Label) +
                     layers_.size() * (layout.documents + layout.sequences) * sizeof(uint32_t);
    }
    return shape;
  }

  void feed_block(size_t source, uint64_t documents_before, const DocumentBlock& block,
                  const Plan::Route& route, RecordSorter::Feeder& feeder) {
    Buffer<char> record;
    uint64_t fed = 0;
    follow(route, source, block, nullptr, [&](size_t index, Plan::Destination destination) {
      record.clear();
      record.append(bytes_of_value(Label{uint32_t(source), uint32_t(destination.output)}));
      uint64_t referred = 0;
      for (size_t layer = 0; layer < sources_[source].copied.size(); ++layer)
        referred += append_document(block.document(layer, index), record);
      const uint64_t number = documents_before + block.first_number() + index;
      feeder.add({destination.key, number}, view(record), referred);
      fed += block.document(0, index).extent.size;
    });
    fed_ += fed;
  }

  /// Returns the size of what it has left where it is.
  static uint64_t append_document(const SourceDocument& document, Buffer<char>& record) {
    const uint64_t size = document.extent.size + document.extent.sequences * sizeof(uint32_t);
    if (!document.is_held || size > kMostCarried) {
      record.append(bytes_of_value(kElsewhere));
      record.append(bytes_of_value(document.extent));
      return size;
    }
    record.append(bytes_of_value(uint32_t(document.lengths.size())));
    record.append(bytes_of(document.lengths));
    record.append(document.bytes);
    return 0;
  }

  void copy_record(std::string_view record, Writers& all) const {
    const auto label = take_value<Label>(record);
    const Source& source = sources_[label.source];
    TurnWriter* writers = &all[label.output * layers_.size()];
    for (size_t i = 0; i < source.copied.size(); ++i) {
      TurnWriter& writer = writers[source.copied[i]];
      const bool fills = i == 0 && !source.filled.empty();
      const auto sequences = take_value<uint32_t>(record);
      if (sequences == kElsewhere) {
        const auto extent = take_value<DocumentExtent>(record);
        writer.add_document(source.open.layer(i), extent);
        if (fills) fill_layers(source, {source.open.layer(0), extent, false}, writers);
        continue;
      }
      const std::string_view lengths = record.substr(0, sequences * sizeof(uint32_t));
      size_t size = 0;
      for (uint32_t j = 0; j < sequences; ++j)
        size += take_value<uint32_t>(record) * source.id_sizes[i];
      writer.add_document(lengths, source.id_sizes[i], record.substr(0, size));
      record.remove_prefix(size);
      if (!fills) continue;
      std::vector<uint32_t> aligned(sequences);
      lengths.copy(reinterpret_cast<char*>(aligned.data()), lengths.size());
      fill_layers(source, {source.open.layer(0), {}, true, aligned}, writers);
    }
  }

  const Plan& plan_;
  std::vector<Source> sources_;
  std::span<NewDataset* const> outputs_;
  std::span<const Layer> layers_;
  std::atomic<uint64_t> fed_ = 0;  // The bytes of ids that the sorter has got.
  const RunOptions& run_;
};

}  // namespace

void carry_out(const Plan& plan, std::span<const StoredDataset> sources,
               std::span<NewDataset* const> outputs, const MemoryBudget& budget,
               const RunOptions& run) {
  assert(!sources.empty() && !outputs.empty());
  PlanRunner runner(plan, sources, outputs, run);
  if (plan.has_keys) {
    runner.copy_by_keys(budget);
  } else {
    runner.copy_in_order();
  }
}

}  // namespace tokmill
