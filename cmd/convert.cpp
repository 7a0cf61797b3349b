#include "cmd/dataset_commands.hpp"
#include "cmd/shared_options.hpp"

namespace tokmill::cmd {

Command convert_command() {
  const auto options = std::make_shared<MergeArguments>();
  MergeOptions& job = options->job;
  job.paths.resize(1);
  return {
      "convert",
      "Write a dataset in another format or id type",
      "  tokmill convert data/train -o arrays/train --format npy\n"
      "  tokmill convert data/packed -o data/hf --format hf\n"
      "  tokmill convert data/train -o llmc/train --format llmc --max-tokens-per-file 100000000",
      {{"Converting",
        {dataset_argument(job.paths[0]), prefix_option(job.prefix),
         format_option("Default: the dataset's own", job.format), dtype_option(job.type),
         file_size_option(job.ids_per_file),
         flag("--force", "Even if there is no document, or a mask is lost", job.force)}},
       unused_memory_options(options->memory)},
      [options](Console& console) {
        accept_folder(options->job.format, options->job.prefix);
        console.print_result(describe_written(console, options->job.prefix,
                                              convert(options->job, console.run_options())));
      }};
}

}  // namespace tokmill::cmd
