#include "lib/pipeline/corpus_job.hpp"

#include <system_error>
#include <thread>

#include "lib/corpus/remote_inputs.hpp"
#include "lib/pipeline/pool.hpp"

namespace tokmill {
namespace {

/// On as many threads as the system gives. The work does not depend on their number.
void work_on_all_threads(Pool& pool, const RunOptions& run) {
  std::vector<std::jthread> others;
  others.reserve(run.threads);
  try {
    while (others.size() + 1 < run.threads) others.emplace_back([&pool] { pool.work(); });
  } catch (const std::system_error&) {
    // Said below, since callbacks must come one at a time.
  }
  pool.work();
  const size_t refused = run.threads - 1 - others.size();
  others.clear();
  if (refused > 0)
    run.detail(fmt::format("the system refused {} of {} threads", refused, run.threads));
}

}  // namespace

CorpusCounts run_corpus_job(const CorpusJob& job, const InputOptions& options,
                            std::span<const Input> inputs, const RunOptions& run) {
  CorpusCounts counts;
  std::exception_ptr failure;
  try {
    const std::vector<Input> planned =
        fetch_ahead(options, inputs, job.start.input, job.start.point, run.threads);
    Pool pool(job, options, planned.empty() ? inputs : planned, run);
    work_on_all_threads(pool, run);
    counts = pool.end();
  } catch (const Error&) {
    failure = std::current_exception();
  }
  // An input that changes often looks damaged, and this is the better explanation.
  for (const Input& input : inputs) check_unchanged(input);
  if (failure) std::rethrow_exception(failure);
  const FieldsSeen& seen = counts.fields_seen;
  const std::vector<std::string> unseen = options.fields.names_beyond(seen.fields);
  if (seen.records > 0 && !unseen.empty()) {
    const std::string message = describe_unseen_field(unseen.front(), seen.others);
    if (!job.is_shard) throw Error("{}", message);
    run.warn("in this shard, " + message);
  }
  return counts;
}

}  // namespace tokmill
