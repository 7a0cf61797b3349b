#include "lib/corpus/schedulers.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/os/environment.hpp"

namespace tokmill {
namespace {

// Here a Shard's count is 0 if the variables do not give it.

/// Starts several processes of one job.
struct Launcher {
  const char* mark;  // Set only where the other two mean what they seem to.
  const char* rank;
  const char* count;
};

/// The innermost first: torchrun may run under mpirun, and that within a step of Slurm's, whose
/// own rank is then the same for all.
constexpr Launcher kLaunchers[] = {
    {"TORCHELASTIC_RUN_ID", "RANK", "WORLD_SIZE"},
    {"LOCAL_WORLD_SIZE", "RANK", "WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_RANK", "PMI_SIZE"},                                // MPICH and Intel MPI.
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},  // LSF's jsrun.
    {"LOCAL_RANK", "RANK", "WORLD_SIZE"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"AWS_BATCH_JOB_NUM_NODES", "AWS_BATCH_JOB_NODE_INDEX", "AWS_BATCH_JOB_NUM_NODES"},
};

/// Starts one job many times, each with a number. Null stands for a variable that it lacks.
struct ArrayKind {
  const char* number;
  uint64_t lowest;  // That any array of this kind may have.
  const char* first = nullptr;
  const char* last = nullptr;
  const char* step = nullptr;
  const char* count = nullptr;
};

constexpr ArrayKind kArrays[] = {
    {"SLURM_ARRAY_TASK_ID", 0, "SLURM_ARRAY_TASK_MIN", "SLURM_ARRAY_TASK_MAX",
     "SLURM_ARRAY_TASK_STEP", "SLURM_ARRAY_TASK_COUNT"},
    {"LSB_JOBINDEX", 1, nullptr, "LSB_JOBINDEX_END", "LSB_JOBINDEX_STEP"},
    {"SGE_TASK_ID", 1, "SGE_TASK_FIRST", "SGE_TASK_LAST", "SGE_TASK_STEPSIZE"},
    {"PBS_ARRAY_INDEX", 0},
    {"PBS_ARRAYID", 0},
    {"AWS_BATCH_JOB_ARRAY_INDEX", 0},
};

std::optional<uint64_t> variable(const char* name) {
  const std::string text = name != nullptr ? environment(name) : "";
  if (text.empty() || text == "undefined") return std::nullopt;  // Grid Engine's word.
  const auto value = parse_integer<uint32_t>(text);
  if (!value) throw UsageError("{} is {}, which is no number", name, quote(text));
  return value;
}

std::optional<Shard> rank_in(const char* index, const char* count) {
  const auto found = variable(index);
  if (!found) return std::nullopt;
  return Shard{*found, variable(count).value_or(0)};
}

std::optional<Shard> find_rank() {
  for (const Launcher& launcher : kLaunchers) {
    if (environment(launcher.mark).empty()) continue;
    const std::optional<Shard> rank = rank_in(launcher.rank, launcher.count);
    // Images and scripts set up PyTorch for one process, whatever the scheduler has started.
    const bool is_placeholder =
        rank && rank->count == 1 && std::string_view(launcher.rank) == "RANK";
    if (rank && !is_placeholder) return rank;
  }
  return std::nullopt;
}

/// The tasks may be numbered from anywhere, and in steps. If the user has given the number of
/// shards, the tasks' numbers are taken as they are, so that some can be submitted again.
Shard place_in(const ArrayKind& array, uint64_t number, bool has_users_count) {
  const uint64_t count = variable(array.count).value_or(0);
  if (has_users_count) return {number - array.lowest, count};
  const uint64_t first = variable(array.first).value_or(array.lowest);
  const uint64_t step = std::max<uint64_t>(1, variable(array.step).value_or(1));
  const auto last = variable(array.last);
  const uint64_t spanned = last ? (*last - first) / step + 1 : count;
  if (count > 0 && spanned != count)
    throw UsageError("the array has gaps; give the number of shards, as in auto/64");
  return {(number - first) / step, spanned};
}

std::optional<Shard> find_task(bool has_users_count) {
  for (const ArrayKind& array : kArrays) {
    const auto number = variable(array.number);
    // LSF gives 0 to a job that is in no array.
    if (number && *number >= array.lowest) return place_in(array, *number, has_users_count);
  }
  return std::nullopt;
}

/// PyTorch's variables may come from its launcher, or from a script that gives all tasks the same.
/// So they are trusted only if they agree with the launcher's `rank`, or with the whole `shard`.
void check_agrees_with_torch(std::optional<Shard> rank, Shard shard) {
  const auto torch = rank_in("RANK", "WORLD_SIZE");
  if (!torch || torch->count <= 1) return;
  const auto agrees = [&](Shard other) {
    return other.index == torch->index && (other.count == torch->count || other.count == 0);
  };
  if (agrees(shard) || (rank && agrees(*rank))) return;
  throw UsageError("RANK and WORLD_SIZE say {}/{}, but the scheduler says {}/{}; pass I/N",
                   torch->index, torch->count, shard.index, shard.count);
}

/// For a process with neither a launcher nor an array.
std::optional<Shard> find_lone_rank() {
  if (const auto rank = rank_in("SLURM_PROCID", "SLURM_NTASKS")) {
    if (rank->index == 0 && rank->count > 1 && environment("SLURM_STEP_ID").empty()) {
      throw UsageError(
          "Slurm has room for {} tasks, but a batch script runs only once; start tokmill with srun",
          rank->count);
    }
    return rank;
  }
  if (const auto rank = rank_in("JOB_COMPLETION_INDEX", "JOB_COMPLETIONS")) return rank;
  return rank_in("RANK", "WORLD_SIZE");
}

}  // namespace

Shard shard_from_environment(uint64_t count) {
  const std::optional<Shard> launched = find_rank();
  std::optional<Shard> shard = launched;
  if (const auto task = find_task(count > 0)) {
    const Shard rank = shard.value_or(Shard());
    if (rank.count == 0)
      throw UsageError("the launcher does not say how many ranks it has; pass I/N");
    shard = {task->index * rank.count + rank.index, task->count * rank.count};
  }
  if (!shard) shard = find_lone_rank();
  if (!shard) {
    throw UsageError(
        "auto finds no rank in the variables of Slurm, MPI, torchrun, PBS, LSF, Grid Engine, AWS "
        "Batch or Kubernetes, such as SLURM_ARRAY_TASK_ID and RANK; pass I/N");
  }
  check_agrees_with_torch(launched, *shard);
  if (count > 0) shard->count = count;
  if (shard->count == 0) {
    throw UsageError(
        "the scheduler does not say how many tasks there are; give that, as in auto/64");
  }
  return *shard;
}

}  // namespace tokmill
