#pragma once

#include "lib/io/remote/remotes.hpp"

/// A branch on the hub may move while a job runs. These keep all its runs at the first one's
/// commit.
namespace tokmill {

/// Those of the run that has left its checkpoint at the prefix, if any has.
Commits commits_of_checkpoint(const std::string& prefix);

/// Those that an earlier one of the job's `shards` has noted beside the prefix. If none has, it
/// notes these.
Commits agree_on_commits(const std::string& job_prefix, uint64_t shards, const Commits& own,
                         const RunOptions& run);

/// Removes that note, once the shards are merged.
void forget_commits(const std::string& job_prefix, const RunOptions& run);

}  // namespace tokmill
