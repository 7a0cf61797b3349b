#include "lib/transform/curate/dedup.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "lib/os/limits.hpp"

namespace tokmill::cmd {
namespace {

struct DedupArguments {
  DedupOptions job;
  bool is_near = false;
};

void run(DedupArguments& arguments, Console& console) {
  constexpr double kUsualThreshold = 0.75;
  DedupOptions& options = arguments.job;
  if (options.threshold && !arguments.is_near) throw UsageError("--threshold needs --near");
  if (arguments.is_near) options.threshold = options.threshold.value_or(kUsualThreshold);
  allow_more_open_files();
  const DedupResult done = dedup(options, console.run_options());
  Json result = done.manifest ? describe_chosen(console, done.prefix, *done.manifest) : Json();
  if (options.stage) {
    const std::string_view stage = row_of(kDedupStages, *options.stage).name;
    const std::string next = done.manifest ? "merge them, and remove " + done.work_folder
                             : options.stage == DedupStage::kSign ? "run --stage match"
                                                                  : "run --stage write";
    console.info(fmt::format("shard {} has finished --stage {}; once all {} have, {}",
                             options.shard->index, stage, options.shard->count, next));
    result.set("stage", stage);
    result.set("work_folder", done.work_folder);
  }
  console.print_result(result);
}

Option threshold_option(std::optional<double>& threshold) {
  return {"--threshold", "X", "The Jaccard similarity for that, from 0.1 to 1 (default: 0.75)",
          [&threshold](const std::string& text) {
            threshold = parse_real(text, 0.1);
            if (threshold > 1) throw UsageError("{} is more than 1", text);
          }};
}

}  // namespace

Command dedup_command() {
  const auto arguments = std::make_shared<DedupArguments>();
  DedupOptions& job = arguments->job;
  return {
      "dedup",
      "Keep the first of equal or similar documents",
      "  tokmill dedup data/web -o data/unique\n"
      "  tokmill dedup data/books data/web -o data/unique --near --threshold 0.8\n"
      "  tokmill dedup data/web -o data/unique --near --shard 0/8 --stage sign",
      {{"Deduplicating",
        {required(many(
             list("PREFIX", "PATH", "The datasets; earlier ones keep their documents", job.paths))),
         prefix_option(job.prefix),
         flag("--near", "Also compare the texts, by their runs of five words", arguments->is_near),
         threshold_option(job.threshold), shard_option(job.shard),
         choice("--stage", "With --shard; all shards finish one before the next begins", job.stage,
                kDedupStages),
         flag("--force", "Do not check tokenizers, sets of shards, or for no document",
              job.force)}},
       decoding_options(job.decoding, "For --near (default: the manifest's)"),
       memory_options(job.memory)},
      [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace tokmill::cmd
