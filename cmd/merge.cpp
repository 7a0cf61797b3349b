#include "cmd/dataset_commands.hpp"
#include "cmd/shared_options.hpp"

namespace tokmill::cmd {

Command merge_command() {
  const auto options = std::make_shared<MergeArguments>();
  MergeOptions& job = options->job;
  OptionGroup memory = unused_memory_options(options->memory);
  memory.options[1].help = "For copies of what is in s3:// (default: beside the output, or TMPDIR)";
  return {"merge",
          "Join datasets, or the shards of one job",
          "  tokmill merge data/web data/books -o data/train\n"
          "  tokmill merge data/train-*-of-*.idx -o data/train\n"
          "  tokmill merge s3://bucket/train -o s3://bucket/train --temp-dir /scratch",
          {{"Merging",
            {required(many(
                 list("PREFIX", "PATH", "The datasets, or files of theirs, in order", job.paths))),
             prefix_option(job.prefix), format_option("Default: that of the datasets", job.format),
             dtype_option(job.type), file_size_option(job.ids_per_file),
             flag("--force", "Do not check tokenizers, sets of shards, masks, or for no document",
                  job.force)}},
           memory},
          [options](Console& console) {
            accept_folder(options->job.format, options->job.prefix);
            options->job.temporary_folder = options->memory.folder;
            console.print_result(describe_written(console, options->job.prefix,
                                                  merge(options->job, console.run_options())));
          }};
}

}  // namespace tokmill::cmd
