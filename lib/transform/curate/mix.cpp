#include "lib/transform/curate/mix.hpp"

#include <cmath>

#include "formats/base/error.hpp"
#include "lib/sort/record_sorter.hpp"
#include "lib/sort/sorted_file.hpp"
#include "lib/transform/curate/draw.hpp"
#include "lib/transform/options.hpp"
#include "lib/transform/plan.hpp"
#include "lib/transform/split_mix.hpp"

namespace tokmill {
namespace {

/// A copy of a document in the mix.
struct Placement {
  uint64_t key;       ///< The document's number in the SourceSet.
  uint64_t position;  ///< How far into its source's share its middle is, as a fraction of 2^64.
};

class Mixer {
 public:
  Mixer(const MixOptions& options, const RunOptions& run)
      : options_(options), run_(run), sources_(open_shares(options), options.force, run) {
    for (const MixOptions::Share& share : options.shares) all_weights_ += share.weight;
    tokens_ = options.tokens > 0 ? options.tokens : most_tokens();
    check_is_enough();
  }

  Manifest run() {
    const Json step = Json::Object{{"command", "mix"},
                                   {"tokens", tokens_},
                                   {"max_epochs", options_.max_epochs},
                                   {"seed", describe_seed(options_.seed)}};
    NewDataset output(options_.prefix, sources_.datasets(), sources_.shape(), sources_.layers(),
                      step, run_);
    const MemoryBudget budget = options_.memory.beside(options_.prefix);
    SortedFile<Placement> placements(budget.folder);
    output.manifest().steps.back().set("shares", place_all(budget, placements));

    const auto make_route = [&]() -> Plan::Route {
      return [this, reader = std::make_shared<SortedFile<Placement>::Reader>(placements)](
                 const Plan::Document& document, Plan::Routing& routing) {
        const uint64_t number = sources_.first_of(document.source) + document.number();
        for (const Placement* copy = reader->seek(number); copy != nullptr && copy->key == number;
             copy = reader->next())
          routing.destinations.push_back({.key = copy->position});
      };
    };
    carry_out({.make_route = make_route, .has_keys = true}, sources_.datasets(), {{&output}},
              budget, run_);
    output.forget_trained_tokens();
    return output.publish();
  }

 private:
  static std::vector<StoredDataset> open_shares(const MixOptions& options) {
    std::vector<StoredDataset> datasets;
    for (const MixOptions::Share& share : options.shares) {
      datasets.push_back(open_source(share.path, true));
      if (datasets.back().ids() == 0) throw Error("{} has no tokens to mix", share.path);
      const auto is_this = [&](const StoredDataset& other) {
        return absolute_path(other.prefix) == absolute_path(datasets.back().prefix);
      };
      if (std::ranges::count_if(datasets, is_this) > 1)
        throw UsageError("{} is named twice; give it one share, and see --max-epochs", share.path);
    }
    return datasets;
  }

  uint64_t tokens_in(size_t source) const { return sources_.datasets()[source].ids(); }
  long double fraction_for(size_t source) const {
    return options_.shares[source].weight / all_weights_;
  }
  uint64_t quota_for(size_t source) const {
    return uint64_t(std::llround(fraction_for(source) * static_cast<long double>(tokens_)));
  }
  uint64_t supply_of(size_t source) const {
    return uint64_t(static_cast<long double>(tokens_in(source)) * options_.max_epochs + 0.5L);
  }

  uint64_t most_tokens() const {
    long double most = INT64_MAX;
    for (size_t i = 0; i < sources_.size(); ++i)
      most = std::min(most, (static_cast<long double>(supply_of(i)) + 0.25L) / fraction_for(i));
    return std::max<uint64_t>(1, uint64_t(most));
  }

  void check_is_enough() const {
    std::vector<std::string> shortages;
    double epochs = 0;
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (quota_for(i) <= supply_of(i)) continue;
      epochs = std::max(epochs, double(quota_for(i)) / double(tokens_in(i)));
      const std::string limit =
          options_.max_epochs == 1 ? "" : fmt::format(" and may give {}", supply_of(i));
      shortages.push_back(fmt::format("{} is {} tokens short: it has {}{}, and its share is {}",
                                      sources_.datasets()[i].prefix, quota_for(i) - supply_of(i),
                                      tokens_in(i), limit, quota_for(i)));
    }
    if (shortages.empty()) return;
    std::string advice = fmt::format("lower --tokens to {}", most_tokens());
    if (epochs <= MixOptions::kMostEpochs)
      advice +=
          fmt::format(", or allow repeats with --max-epochs {}", std::ceil(epochs * 100) / 100);
    throw Error("{}; {}", join(shortages, "; "), advice);
  }

  /// Returns what each source gives.
  Json::Array place_all(const MemoryBudget& budget, SortedFile<Placement>& placements) const {
    uint64_t copies = 0;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const uint64_t documents = sources_.datasets()[i].layout.documents;
      copies += uint64_t(__uint128_t{quota_for(i)} * documents / tokens_in(i));
    }
    RecordSorter sorter(budget.part(2), run_.threads, {sources_.documents(), copies});
    Json::Array shares;
    for (size_t i = 0; i < sources_.size(); ++i) {
      const Amount given = place(i, budget.part(2), sorter);
      shares.emplace_back(Json::Object{{"source", sources_.datasets()[i].prefix},
                                       {"weight", options_.shares[i].weight},
                                       {"documents", given.documents},
                                       {"tokens", given.tokens},
                                       {"epochs", double(given.tokens) / double(tokens_in(i))}});
    }
    sorter.drain([&](Seat& seat) {
      return [&](const RecordSorter::Batch& batch) {
        Buffer<Placement> sorted;
        for (const RecordSorter::Record& record : batch.records)
          sorted.push_back({record.key.major, record.key.minor});
        seat.wait();
        placements.append(sorted);
      };
    });
    placements.finish();
    return shares;
  }

  /// Each epoch has its own order, and ends before the next begins.
  Amount place(size_t source, const MemoryBudget& budget, RecordSorter& sorter) const {
    const uint64_t quota = quota_for(source);
    Amount given;
    const auto visit = [&](size_t thread, Draw::Drawn drawn) {
      const uint64_t before = given.tokens + drawn.tokens_before;
      const __uint128_t both_ends = before + std::min(before + drawn.tokens, quota);
      const uint64_t number = sources_.first_of(source) + drawn.number;
      sorter.feeder(thread).add({number, uint64_t((both_ends << 63) / quota)}, "");
    };
    for (uint64_t epoch = 0; given.tokens < quota; ++epoch) {
      const uint64_t seed = split_mix(split_mix(split_mix(options_.seed, 2), source), epoch);
      const Draw draw{.seed = seed, .tokens = quota - given.tokens, .visit = visit};
      const Amount drawn = draw.run(sources_.reader(source), budget, run_.threads).drawn;
      assert(drawn.tokens > 0);
      given = {given.documents + drawn.documents, given.tokens + drawn.tokens};
    }
    return given;
  }

  const MixOptions& options_;
  const RunOptions& run_;
  SourceSet sources_;
  long double all_weights_ = 0;
  uint64_t tokens_ = 0;
};

}  // namespace

Manifest mix(const MixOptions& options, const RunOptions& run) { return Mixer(options, run).run(); }

}  // namespace tokmill
