#include "lib/transform/shuffle.hpp"

#include "lib/transform/plan.hpp"
#include "lib/transform/split_mix.hpp"

namespace tokmill {

Manifest shuffle(const TransformOptions& options, uint64_t seed, const RunOptions& run) {
  const StoredDataset source = open_source(options.source, true);
  if (!options.force) refuse_to_empty_from({&source, 1}, options.prefix);
  NewDataset output(options.prefix, {&source, 1}, shape_of(source), source.layers,
                    Json::Object{{"command", "shuffle"}, {"seed", describe_seed(seed)}}, run);
  const auto route = [seed](const Plan::Document& document, Plan::Routing& routing) {
    routing.destinations.push_back({.key = split_mix(split_mix(seed, 0), document.number())});
  };
  carry_out({.make_route = [&] { return route; }, .has_keys = true}, {&source, 1}, {{&output}},
            options.memory.beside(options.prefix), run);
  return output.publish();
}

}  // namespace tokmill
