// How the threads choose their steps, sleep and wake. pool_steps.cpp has the steps themselves.
#include "lib/pipeline/pool.hpp"

#include <cassert>

namespace tokmill {

Pool::Pool(const CorpusJob& job, const InputOptions& options, std::span<const Input> inputs,
           const RunOptions& run)
    : job_(job),
      options_(options),
      run_(run),
      end_{inputs.size()},
      ledger_(job, options, inputs, run),
      shelf_(
          {.folder = job.folder.empty() ? temporary_folder() : job.folder, .threads = run.threads}),
      source_(options, inputs, job.start.input, job.start.point, run.threads, job.open),
      large_records_(run.threads),
      line_({job.start.input}, run.threads) {}

void Pool::work() noexcept {
  try {
    Thread self{job_.make_worker(), RecordReader(options_)};
    const MutexLock lock(mutex_);
    for (Step step = choose_step(Duty::kAll); step != Step::kStop; step = choose_step(Duty::kAll))
      take_step(step, self, Duty::kAll);
    idle_.bell.notify_all();
  } catch (...) {
    const MutexLock lock(mutex_);
    fail(std::current_exception());
  }
}

CorpusCounts Pool::end() {
  const MutexLock lock(mutex_);
  // After a failure, the next run can go on from there.
  if (failure_ && finishing_.has_save()) save();
  if (failure_) std::rethrow_exception(failure_);
  if (shelved_bytes_ > 0)
    run_.detail(
        fmt::format("{} MiB of results waited on disk for their turn", shelved_bytes_ >> 20));
  run_.count_as_parallel(Clock::now() - started_ - committing_time_);
  return ledger_.position().counts;
}

/// What frees memory comes before what takes more.
Pool::Step Pool::choose_step(Duty duty) {
  if (failure_) return Step::kStop;
  const bool has_caught_up = finishing_.is_empty() && !finishing_.has_save() && !is_saving_;
  const bool may_commit = !is_committing_ && (has_caught_up || !job_.saves_every_batch);
  if (line_.has_head() && may_commit) return Step::kCommit;
  if (finishing_.has_save() && !is_saving_) return Step::kSave;
  if (finishing_.has_untaken()) return Step::kFinish;
  if (line_.should_fetch()) return Step::kFetch;
  if (line_.head() < end_) return choose_new_work(duty);
  return has_caught_up && !is_committing_ ? Step::kStop : Step::kSleep;
}

/// The earlier of the first portion and the first chunk.
Pool::Step Pool::choose_new_work(Duty duty) {
  const auto offer = duty == Duty::kAll ? source_.offer() : std::nullopt;
  if (!portions_.empty() && (!offer || portions_.begin()->first < offer->lane->next))
    return within_memory(Step::kPortion, portions_.begin()->first, true);
  if (!offer || !large_records_.has_room_for(offer->lane->next)) return Step::kSleep;
  return within_memory(Step::kRead, offer->lane->next, offer->is_first || is_reading_the_limit());
}

/// The step, if there is room for its result, or else one that makes room.
Pool::Step Pool::within_memory(Step step, Place place, bool is_worth_shelving) const {
  if (place == line_.head()) return step;
  // The other half is kept for earlier batches, which then push none of these out.
  if (!is_worth_shelving) return line_.is_half_empty() ? step : Step::kSleep;
  if (line_.has_room()) return step;
  const bool shelf_has_room = line_.bytes_on_shelf() < shelf_room_.value_or(UINT64_MAX);
  // The shelf costs CPU time, and pays only if a CPU would otherwise have nothing to do.
  const bool has_idle_cpu = run_.threads - idle_.count - helping_.count <= run_.cpus;
  return line_.can_make_room() && shelf_has_room && has_idle_cpu ? Step::kShelve : Step::kSleep;
}

/// Whether one lane, read without a pause, could hardly keep all threads busy. If it could, a
/// thread does better to wait a moment for the first lane than to go far ahead in others.
bool Pool::is_reading_the_limit() const {
  const std::chrono::duration<double> reading = reading_time_;
  return reading * run_.threads > 0.8 * (reading + processing_time_);
}

void Pool::take_step(Step step, Thread& self, Duty duty) {
  switch (step) {
    case Step::kStop: return;
    case Step::kCommit: return commit(self);
    case Step::kFinish: return finish();
    case Step::kSave: return save();
    case Step::kFetch: return fetch();
    case Step::kPortion: return process_portion(self);
    case Step::kRead: return read_and_process(self);
    case Step::kShelve: return shelve();
    case Step::kSleep: return sleep(duty);
  }
}

void Pool::sleep(Duty duty) {
  if (duty == Duty::kHelping) wake_another();  // It may have made reading possible.
  Sleepers& sleepers = duty == Duty::kAll ? idle_ : helping_;
  ++sleepers.count;
  mutex_.wait(sleepers.bell);
  --sleepers.count;
}

Pool::Bells Pool::choose_bells() {
  const bool wakes_idle = idle_.count > 0 && choose_step(Duty::kAll) != Step::kSleep;
  const bool wakes_helping = helping_.count > 0 && choose_step(Duty::kHelping) != Step::kSleep;
  return {wakes_idle ? &idle_.bell : nullptr, wakes_helping ? &helping_.bell : nullptr};
}

void Pool::fail(std::exception_ptr failure) {
  assert(failure);
  if (!failure_) failure_ = std::move(failure);
  idle_.bell.notify_all();
  helping_.bell.notify_all();
}

size_t Pool::wait_for_room(Thread& self, Place place, uint64_t size) {
  const MutexLock lock(mutex_);
  large_records_.set_size(place, size);
  while (!large_records_.has_room_for(place)) {
    if (failure_) std::rethrow_exception(failure_);
    take_step(choose_step(Duty::kHelping), self, Duty::kHelping);
  }
  wake_another();
  return large_records_.count();
}

}  // namespace tokmill
