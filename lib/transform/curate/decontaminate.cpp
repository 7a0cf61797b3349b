#include "lib/transform/curate/decontaminate.hpp"

#include "formats/base/error.hpp"
#include "lib/corpus/settings.hpp"
#include "lib/corpus/sparing.hpp"
#include "lib/dataset/outputs.hpp"
#include "lib/pipeline/checkpoints.hpp"
#include "lib/transform/curate/document_text.hpp"
#include "lib/transform/curate/gram_set.hpp"
#include "lib/transform/curate/removed_list.hpp"
#include "lib/transform/curate/source_set.hpp"
#include "lib/transform/curate/word_grams.hpp"

namespace tokmill {
namespace {

/// For one thread.
class OverlapRouter {
 public:
  OverlapRouter(const DatasetText& text, const GramSet& set, size_t n)
      : text_(text),
        set_(set),
        entries_(set.open_reader()),
        grams_(n, Punctuation::kBetweenWords) {}

  void route(const Plan::Document& document, Plan::Routing& routing) {
    std::optional<GramSet::Hit> hit;
    grams_.restart();
    text_.read(0, document.block, document.index, [&](std::string_view text, bool is_last) {
      hit = set_.find_any(grams_.add(text, is_last), entries_);
      return !hit;
    });
    if (!hit) {
      routing.destinations.emplace_back();
      return;
    }
    std::string match = R"("words": )";
    append_json_string(match, grams_.spell(hit->index));
    const Buffer<char> place = set_.read_place(hit->place);
    std::string_view entry = view(place);
    RemovedList::append_origin(match, Origin::take(entry));
    RemovedList::add(document, "overlap", match, routing.remarks);
  }

 private:
  TextReader text_;
  const GramSet& set_;
  GramSet::Reader entries_;
  WordGrams grams_;
};

/// Without what an earlier run has written among them.
std::vector<Input> list_texts(const InputOptions& against, const std::string& prefix,
                              const RunOptions& run) {
  std::vector<Input> inputs = list_inputs(against, run);
  std::vector<std::string> suffixes = dataset_suffixes(prefix);
  suffixes.emplace_back(Manifest::kRemovedSuffix);
  leave_out_own_files(prefix, suffixes, earlier_manifest(prefix).has_value(), inputs);
  return inputs;
}

void check_has_grams(const GramSet::Counts& counts, uint64_t n, const RunOptions& run) {
  if (counts.texts == 0) throw Error("--against holds no text, so nothing could be found");
  if (counts.grams == 0) {
    throw Error(
        "no text of --against has {} words, so nothing could be found; lower --ngram, or see "
        "--key, "
        "--join and --doc",
        n);
  }
  if (counts.short_texts == 0) return;
  run.warn(
      fmt::format("{} of the {} texts of --against have fewer than {} words, and match nothing",
                  counts.short_texts, counts.texts, n));
}

}  // namespace

Manifest decontaminate(const DecontaminateOptions& options, const RunOptions& run) {
  const TransformOptions& common = options.common;
  const SourceSet source({open_source(common.source, true)}, true, run);
  const std::vector<Input> inputs = list_texts(options.against, common.prefix, run);
  const DatasetText text(options.decoding, source.datasets(), run);
  Json reading;
  describe_reading(options.against, inputs, reading);
  const Json step = Json::Object{{"command", "decontaminate"},
                                 {"ngram", options.ngram},
                                 {"against", describe_inputs(inputs)},
                                 {"reading", reading}};
  std::vector<std::string> also_read = text.paths();
  also_read.push_back(options.against.files_from);
  NewDataset output(common.prefix, source.datasets(), source.shape(), source.layers(), step, run,
                    {.inputs = inputs, .also_read = also_read});

  const GramSet set({options.against, options.ngram, text.tokenizer().normalizer(),
                     common.memory.beside(common.prefix)},
                    inputs, run);
  check_has_grams(set.counts(), options.ngram, run);
  Json counts =
      Json::Object{{"texts", set.counts().texts}, {"short_texts", set.counts().short_texts}};
  set.counts().corpus.add_to(counts);
  output.manifest().steps.back().set("against_counts", counts);

  Plan plan{[&] {
    return std::bind_front(&OverlapRouter::route,
                           std::make_shared<OverlapRouter>(text, set, options.ngram));
  }};
  RemovedList removed(output, plan);
  carry_out(plan, source.datasets(), {{&output}}, common.memory, run);
  removed.finish();
  return publish_chosen(output, source.amount({0, source.documents()}), common.force);
}

}  // namespace tokmill
