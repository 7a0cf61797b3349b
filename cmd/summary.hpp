#pragma once

#include <string>

#include "cmd/console.hpp"

/// What the commands that read a corpus say at the end, from the objects that manifests hold.
namespace tokmill::cmd {

/// "BOS none, EOS "</s>" (2)", from an object with "bos" and "eos".
std::string describe_end_tokens(const Json& ends);

/// "1,200 tokens trained, or 60.0%", from a manifest's counts.
std::string describe_trained(const Json& counts);

/// Writes the summary to stderr, and returns the fields that their JSON results share.
Json summarize(Console& console, const Json& counts, const Json& ends, bool did_work = true,
               uint64_t resumed_bytes = 0);

/// Ends a command that has read a corpus and written a text file: shows the `line` and the losses,
/// and prints the `result` with the usual fields added.
void finish_learning(Console& console, const std::string& output, const CorpusCounts& counts,
                     std::string_view line, Json result);

/// Warns of what was skipped, repaired or left out.
void warn_of_losses(Console& console, const Json& counts);

/// Says where the bad records are listed, and returns that path, or null if there were none.
Json report_errors(Console& console, const std::string& prefix, const Json& counts);

}  // namespace tokmill::cmd
