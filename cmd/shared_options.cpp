#include "cmd/shared_options.hpp"

#include "cmd/numbers.hpp"

namespace tokmill::cmd {

OptionGroup memory_options(MemoryBudget& budget) {
  return {
      "Memory",
      {size("--memory",
            fmt::format("Use temporary files beyond this (default: {})", spell_size(budget.bytes)),
            budget.bytes, uint64_t{1} << 50),
       text("--temp-dir", "DIR", "Where those go (default: beside the output)", budget.folder)}};
}

OptionGroup unused_memory_options(MemoryBudget& budget) {
  OptionGroup group = memory_options(budget);
  group.options[0].help = "This command needs only a few MiB, whatever is allowed";
  group.options[1].help = "It needs no temporary files";
  return group;
}

Option force_option(bool& force) {
  return flag("--force", "Replace an output even if the input holds no document", force);
}

Option max_record_option(uint64_t& bytes) {
  return size("--max-record",
              fmt::format("The largest record held in memory (default: {})", spell_size(bytes)),
              bytes, InputOptions::kRecordLimit);
}

Option workers_option(uint64_t& workers) {
  return number("--workers", "The most threads to use (default: the CPUs allowed)", workers, 0,
                INT32_MAX);
}

Option chunk_size_option(uint64_t& bytes) {
  return size("--chunk-size", "What a thread takes at a time; never changes output", bytes,
              uint64_t{32} << 20);
}

Option shard_size_option(uint64_t& bytes) {
  Option option = chunk_size_option(bytes);
  option.names = "--shard-size";
  option.help = "Another name for --chunk-size";
  return option;
}

Option task_option(std::string& task) {
  return text("--task", "TASK", "The fairseq task, which may add symbols to the dictionary", task);
}

Option dataset_argument(std::string& prefix) {
  return required(text("PREFIX", "PATH", "The dataset: PREFIX.bin and PREFIX.idx", prefix));
}

}  // namespace tokmill::cmd
