#include "lib/pipeline/sharding.hpp"

#include <filesystem>

#include "formats/base/bytes.hpp"
#include "formats/base/environment.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/corpus/feeds.hpp"

namespace tokmill {
namespace {

std::optional<uint64_t> variable(const char* name) {
  const std::string text = environment(name);
  if (text.empty()) return std::nullopt;
  const auto value = parse_integer<uint32_t>(text);
  if (!value) throw UsageError("{} is {}, which is no number", name, quote(text));
  return value;
}

/// A count of 0 is unknown.
std::optional<JobShare> rank_in(const char* index, const char* count) {
  const auto found = variable(index);
  return found ? std::optional(JobShare{*found, variable(count).value_or(0)}) : std::nullopt;
}

/// The tasks of an array may be numbered from anywhere, and in steps. With a `count` of the user's,
/// the numbers are taken as they are, so that some can be submitted again.
std::optional<JobShare> slurm_array(uint64_t count) {
  auto task = rank_in("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT");
  if (!task || count > 0) return task;
  const uint64_t first = variable("SLURM_ARRAY_TASK_MIN").value_or(0);
  const uint64_t step = std::max<uint64_t>(1, variable("SLURM_ARRAY_TASK_STEP").value_or(1));
  const auto last = variable("SLURM_ARRAY_TASK_MAX");
  if (last && task->count == 0) task->count = (*last - first) / step + 1;
  if (last && (*last - first) / step + 1 != task->count)
    throw UsageError("the Slurm array has gaps; give the number of shards, as in auto/64");
  task->index = (task->index - first) / step;
  return task;
}

JobShare from_environment(uint64_t count) {
  // mpirun may run within a Slurm job, whose own rank is then the same for all.
  auto rank = rank_in("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (!rank && variable("SLURM_STEP_NUM_TASKS"))
    rank = rank_in("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
  if (const auto task = slurm_array(count)) {
    const JobShare inner = rank.value_or(JobShare());
    rank = {task->index * inner.count + inner.index, task->count * inner.count};
  }
  if (!rank) rank = rank_in("SLURM_PROCID", "SLURM_NTASKS");
  if (!rank) rank = rank_in("JOB_COMPLETION_INDEX", "JOB_COMPLETIONS");
  if (!rank) {
    throw UsageError(
        "auto finds no rank: none of SLURM_ARRAY_TASK_ID, SLURM_PROCID, OMPI_COMM_WORLD_RANK and "
        "JOB_COMPLETION_INDEX is set; pass I/N");
  }
  if (count > 0) rank->count = count;
  if (rank->count == 0)
    throw UsageError(
        "the scheduler does not say how many tasks there are; give that, as in auto/64");
  return *rank;
}

struct Border {
  size_t input;
  uint64_t offset;
};

/// At the next record in a file that can be entered anywhere, and at the nearer end of any other.
Border border_before(const InputOptions& options, std::span<const Input> inputs, JobShare share) {
  __uint128_t total = 0;
  for (const Input& input : inputs) total += input.status.size;
  auto at = uint64_t(total * share.index / share.count);
  if (share.index == share.count) return {inputs.size(), 0};
  size_t i = 0;
  for (; at > 0 && at >= inputs[i].status.size; ++i) at -= inputs[i].status.size;
  if (at == 0) return {i, 0};
  const uint64_t size = inputs[i].status.size;
  const uint64_t offset = find_record(options, inputs[i], at).value_or(2 * at <= size ? 0 : size);
  return offset < size ? Border{i, offset} : Border{i + 1, 0};
}

}  // namespace

JobShare JobShare::parse(std::string_view text) {
  const size_t slash = text.find('/');
  const auto index = parse_integer<uint64_t>(text.substr(0, slash));
  const uint64_t count =
      slash == text.npos ? 0 : parse_integer<uint64_t>(text.substr(slash + 1)).value_or(0);
  if (text != "auto" && (count == 0 || !(index || text.starts_with("auto/"))))
    throw UsageError("{} is not I/N, such as 0/8, or auto", quote(text));
  const JobShare share = index ? JobShare{*index, count} : from_environment(count);
  if (share.count > kMost) throw UsageError("there can be at most {} shards", kMost);
  if (share.index >= share.count)
    throw UsageError("{} shards are numbered from 0 to {}, so there is no shard {}", share.count,
                     share.count - 1, share.index);
  return share;
}

std::string JobShare::name(const std::string& prefix) const {
  return fmt::format("{}-{:05}-of-{:05}", prefix, index, count);
}

Json JobShare::describe(std::span<const Input> inputs, const Json& tokenizer,
                        const Json& options) const {
  // Machines may see the same files in different folders.
  uint64_t hash = hash_bytes(tokenizer["fingerprint"].dump() + options.dump());
  for (const Input& input : inputs) {
    hash = hash_bytes(fmt::format("{} {} {}", std::filesystem::path(input.path).filename().native(),
                                  input.status.size, input.status.modified_ns),
                      hash);
  }
  return Json::Object{{"index", index}, {"count", count}, {"job", spell_hash(hash)}};
}

bool is_shard_file(std::string_view prefix, std::string_view path) {
  constexpr std::string_view kForm = "-00000-of-00000";
  return path.starts_with(prefix) && path.size() > prefix.size() + kForm.size() &&
         std::equal(
             kForm.begin(), kForm.end(), path.begin() + prefix.size(),
             [](char form, char c) { return form == '0' ? c >= '0' && c <= '9' : form == c; });
}

std::vector<Input> take_share(const InputOptions& options, std::span<const Input> inputs,
                              JobShare share) {
  if (!are_all_files(inputs))
    throw UsageError("--shard divides files by their sizes, so it cannot read a pipe");
  const Border begin = border_before(options, inputs, share);
  const Border end = border_before(options, inputs, {share.index + 1, share.count});
  if (begin.input == end.input && begin.offset == end.offset) return {};
  std::vector<Input> own(inputs.begin() + ptrdiff_t(begin.input),
                         inputs.begin() + ptrdiff_t(end.input + (end.offset > 0)));
  own.front().begin = begin.offset;
  if (end.offset > 0) own.back().end = end.offset;
  return own;
}

}  // namespace tokmill
