#pragma once

#include "cmd/command.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/pipeline/tokenize.hpp"

namespace tokmill::cmd {

/// For every command that reads text.
OptionGroup input_options(InputOptions& options);

/// For every command that tokenizes it.
OptionGroup token_options(TokenOptions& options);

/// --memory and --temp-dir.
OptionGroup memory_options(MemoryBudget& budget);
/// The same for a command that streams, so that scripts can pass them to all alike.
OptionGroup unused_memory_options(MemoryBudget& budget);

Option tokenizer_option(std::string& name);
Option pattern_option(std::string& pattern);
Option workers_option(uint64_t& workers);
Option shard_size_option(uint64_t& bytes);
Option task_option(std::string& task);
Option dataset_argument(std::string& prefix);

}  // namespace tokmill::cmd
