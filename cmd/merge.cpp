#include "cmd/dataset_commands.hpp"
#include "cmd/shared_options.hpp"

namespace tokmill::cmd {
namespace {

struct MergeArguments {
  MergeOptions job;
  MemoryBudget memory;
};

}  // namespace

Command merge_command() {
  const auto options = std::make_shared<MergeArguments>();
  MergeOptions& job = options->job;
  return {"merge",
          "Join datasets, or the shards of one job",
          "  tokmill merge data/web data/books -o data/train\n"
          "  tokmill merge data/train-*-of-*.idx -o data/train",
          {{"Merging",
            {required(many(
                 list("PREFIX", "PATH", "The datasets, or files of theirs, in order", job.paths))),
             prefix_option(job.prefix), format_option("Default: that of the datasets", job.format),
             dtype_option(job.type), file_size_option(job.ids_per_file),
             flag("--force", "Do not check tokenizers and sets of shards", job.force)}},
           unused_memory_options(options->memory)},
          [options](Console& console) {
            console.print_result(describe_written(console, options->job.prefix,
                                                  merge(options->job, console.run_options())));
          }};
}

Command convert_command() {
  const auto options = std::make_shared<MergeArguments>();
  MergeOptions& job = options->job;
  job.paths.resize(1);
  return {
      "convert",
      "Write a dataset in another format or id type",
      "  tokmill convert data/train -o data-bin/train --format fairseq\n"
      "  tokmill convert data/train -o llmc/train --format llmc --max-tokens-per-file 100000000",
      {{"Converting",
        {dataset_argument(job.paths[0]), prefix_option(job.prefix),
         format_option("Default: the dataset's own", job.format), dtype_option(job.type),
         file_size_option(job.ids_per_file)}},
       unused_memory_options(options->memory)},
      [options](Console& console) {
        console.print_result(describe_written(console, options->job.prefix,
                                              convert(options->job, console.run_options())));
      }};
}

}  // namespace tokmill::cmd
