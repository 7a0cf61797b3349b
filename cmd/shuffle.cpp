#include "lib/transform/shuffle.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/shared_options.hpp"

namespace tokmill::cmd {

Command shuffle_command() {
  struct Options {
    TransformOptions job;
    uint64_t seed = 0;
  };
  const auto options = std::make_shared<Options>();
  TransformOptions& job = options->job;
  return {"shuffle",
          "Put a dataset's documents in random order",
          "  tokmill shuffle data/train -o data/shuffled --seed 1",
          {{"Shuffling",
            {dataset_argument(job.source), prefix_option(job.prefix), seed_option(options->seed),
             force_option(job.force)}},
           memory_options(job.memory)},
          [options](Console& console) {
            const Manifest manifest = shuffle(options->job, options->seed, console.run_options());
            console.print_result(describe_written(console, options->job.prefix, manifest));
          }};
}

}  // namespace tokmill::cmd
