#pragma once

#include "cmd/command.hpp"
#include "lib/encode/tokenize.hpp"
#include "lib/io/memory_budget.hpp"

namespace tokmill::cmd {

/// For every command that reads text.
OptionGroup input_options(InputOptions& options);

/// --where, --join and any limits, which choose among what is read.
OptionGroup choosing_options(FieldOptions& fields, LengthLimits* limits = nullptr);
Option keep_option(FieldOptions& fields);
std::vector<Option> limit_options(LengthLimits& limits);
Option encoding_option(std::string& encoding);

/// -t, with this help, and the options that complete it.
OptionGroup tokenizer_options(TokenizerChoice& choice, std::string help);
OptionGroup required_tokenizer_options(TokenizerChoice& choice);

/// For every command that makes sequences of text.
OptionGroup token_options(TokenOptions& options);
OptionGroup chat_options(TokenOptions& options);
OptionGroup ids_options(TokenOptions& options);

/// --memory and --temp-dir.
OptionGroup memory_options(MemoryBudget& budget);
/// The same for a command that streams, so that scripts can pass them to all alike.
OptionGroup unused_memory_options(MemoryBudget& budget);

Option rules_option(std::optional<Rules>& rules);
Option force_option(bool& force);
Option max_record_option(uint64_t& bytes);
Option workers_option(uint64_t& workers);
Option chunk_size_option(uint64_t& bytes);
Option shard_size_option(uint64_t& bytes);
Option task_option(std::string& task);
Option dataset_argument(std::string& prefix);

}  // namespace tokmill::cmd
