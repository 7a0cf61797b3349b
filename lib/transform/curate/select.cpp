#include "lib/transform/curate/select.hpp"

#include "lib/transform/curate/document_list.hpp"
#include "lib/transform/curate/draw.hpp"
#include "lib/transform/plan.hpp"
#include "lib/transform/split_mix.hpp"

namespace tokmill {
namespace {

/// All but the random choice.
struct Conditions {
  std::optional<DocumentList> wanted;
  std::optional<DocumentList> excluded;
  LengthLimits limits;

  Draw::Admits make_admits() const {
    const auto open = [](const std::optional<DocumentList>& list) {
      return list ? std::make_shared<DocumentList::Reader>(*list) : nullptr;
    };
    return [this, in = open(wanted), out = open(excluded)](uint64_t number, uint64_t tokens) {
      return limits.allow(tokens) && (!in || in->has(number)) && !(out && out->has(number));
    };
  }
};

}  // namespace

Manifest select_documents(const SelectOptions& options, const RunOptions& run) {
  const TransformOptions& common = options.common;
  options.limits.check();
  if (options.documents == "-" && options.excluded == "-")
    throw UsageError("only one list can come from the standard input");
  const SourceSet source({open_source(common.source, true)}, true, run);
  Json step = Json::Object{{"command", "select"}};
  options.limits.describe(step);
  if (options.tokens > 0) {
    step.set("tokens", options.tokens);
    step.set("seed", describe_seed(options.seed));
  }
  NewDataset output(common.prefix, source.datasets(), source.shape(), source.layers(), step, run,
                    {.also_read = {options.documents, options.excluded}});
  const MemoryBudget budget = common.memory.beside(common.prefix);
  Conditions conditions{.limits = options.limits};
  const auto read_list = [&](const std::string& argument, std::string_view name, auto& list) {
    if (argument.empty()) return;
    list.emplace(argument, source.documents(), budget);
    output.manifest().steps.back().set(name, list->describe());
  };
  read_list(options.documents, "documents", conditions.wanted);
  read_list(options.excluded, "exclude", conditions.excluded);

  const Draw draw{split_mix(options.seed, 1), options.tokens,
                  [&] { return conditions.make_admits(); }};
  Draw::Result sample;
  if (options.tokens > 0) sample = draw.run(source.reader(0), budget, run.threads);
  if (sample.drawn.tokens < options.tokens) {
    run.warn(fmt::format("there are only {} tokens to choose from, so all are taken",
                         sample.drawn.tokens));
  }
  const auto make_route = [&]() -> Plan::Route {
    return [&, admits = conditions.make_admits()](const Plan::Document& document,
                                                  Plan::Routing& routing) {
      const uint64_t tokens = document.ids().ids();
      const bool is_drawn = tokens > 0 && draw.key_of(document.number()) <= sample.last_key;
      if ((options.tokens == 0 || is_drawn) && admits(document.number(), tokens))
        routing.destinations.emplace_back();
    };
  };
  carry_out({make_route}, source.datasets(), {{&output}}, budget, run);
  return publish_chosen(output, source.amount({0, source.documents()}), common.force);
}

}  // namespace tokmill
