#include <cassert>

#include "lib/corpus/portions.hpp"
#include "lib/pipeline/pool.hpp"

namespace tokmill {
namespace {

/// A chunk counts as a large record from this size on, and again with each such step.
uint64_t large_step(const InputOptions& options) {
  return std::max<uint64_t>(uint64_t{1} << 20, 2 * options.chunk_size);
}

/// How much may wait there. The output needs the same disk, and comes first.
uint64_t find_shelf_room(const CorpusJob& job) {
  const File probe = File::temporary(job.folder.empty() ? temporary_folder() : job.folder);
  return job.folder.empty() && probe.is_in_memory() ? 0 : probe.free_space() / 4;
}

/// A copy with at most one part, which says that a document ends. The room for the parts stays.
DocumentBatch condense(DocumentBatch& batch) {
  constexpr size_t kMostKeptParts = size_t{32} << 10;
  std::vector<TextPart> parts = std::move(batch.parts);
  DocumentBatch condensed = std::exchange(batch, {});
  const auto ends_document = [](const TextPart& part) { return part.ends_document; };
  std::string().swap(condensed.kept);
  condensed.parts.assign(std::any_of(parts.begin(), parts.end(), ends_document) ? 1 : 0, {});
  if (parts.capacity() <= kMostKeptParts) batch.parts = std::move(parts);
  return condensed;
}

void measure(DoneBatch& done) {
  Transfer measuring;
  done.transfer(measuring);
  done.bulk = measuring.memory();
}

}  // namespace

/// Commits all that is ready, up to a limit, so that other threads can soon finish those.
void Pool::commit(Thread& self) {
  const size_t most_at_once = job_.saves_every_batch ? 1 : 32;
  std::vector<DoneBatch>& ready = self.committing;
  while (line_.has_head() && ready.size() < most_at_once) ready.push_back(line_.take_head());
  std::vector<CorpusJob::Save> saves;  // For each that has been committed.
  is_committing_ = true;
  const Clock::time_point start = Clock::now();
  const std::exception_ptr failure = unlocked([&] {
    for (DoneBatch& done : ready) {
      if (done.error) std::rethrow_exception(done.error);
      ledger_.record(done.batch);
      if (done.has_result) done.result->commit(done.batch);
      const bool may_save = done.batch.next_offset && job_.prepare_save;
      saves.push_back(may_save ? job_.prepare_save(ledger_.position()) : nullptr);
      done.batch = {};
    }
  });
  committing_time_ += Clock::now() - start;
  is_committing_ = false;
  for (size_t i = 0; i < saves.size(); ++i)
    finishing_.add(std::move(ready[i].result), std::move(saves[i]));
  ready.clear();
  if (failure) fail(failure);
}

void Pool::finish() {
  FinishQueue::Taken taken = finishing_.take();
  if (const auto failure = unlocked([&] { taken.result->finish(); })) return fail(failure);
  finishing_.mark_finished(taken.number);
  spare_results_.push_back(std::move(taken.result));
}

void Pool::save() {
  const CorpusJob::Save write = finishing_.take_save();
  is_saving_ = true;
  const std::exception_ptr failure = unlocked(std::cref(write));
  is_saving_ = false;
  if (failure) fail(failure);
}

/// If that fails, the batch stays in memory, and the job goes on without the shelf.
void Pool::shelve() {
  if (!shelf_room_) {
    shelf_room_ = 0;
    uint64_t room = 0;
    unlocked([&] { room = find_shelf_room(job_); });
    shelf_room_ = room;
    return;
  }
  DoneBatch done = line_.take_latest();
  const std::exception_ptr failure = unlocked([&] {
    Shelf::Writer tape(shelf_);
    Transfer writing(tape);
    done.transfer(writing);
    done.tape = tape.finish();
    done.batch.parts = std::vector<TextPart>();
    std::string().swap(done.batch.kept);
  });
  if (failure) {
    shelf_room_ = 0;
  } else if (done.has_result) {
    spare_results_.push_back(std::move(done.result));
  }
  shelved_bytes_ += done.tape.size;
  line_.add(std::move(done));
}

void Pool::fetch() {
  DoneBatch done = line_.take_earliest_shelved();
  if (done.has_result) done.result = take_result();
  const std::exception_ptr failure = unlocked([&] {
    Shelf::Reader tape(shelf_, done.tape);
    Transfer reading(tape);
    done.transfer(reading);
    done.bulk = reading.memory();
  });
  done.tape = {};
  if (failure) done.error = failure;
  line_.add(std::move(done));
}

void Pool::process_portion(Thread& self) {
  auto node = portions_.extract(portions_.begin());
  Portion& portion = node.mapped();
  DoneBatch done{node.key(), portion.next};
  done.result = take_result();
  const Clock::time_point start = Clock::now();
  done.error = unlocked([&] {
    process(self, portion.batch, done);
    node = {};  // The last portion frees the chunk.
  });
  processing_time_ += Clock::now() - start;
  add_to_line(std::move(done));
}

/// The thread that has read a chunk also processes it, while it is in that core's cache.
void Pool::read_and_process(Thread& self) {
  std::optional<DoneBatch> done = read_chunk(self);
  if (!done) return;
  if (done->error) return add_to_line(std::move(*done));
  done->result = take_result();
  const Clock::time_point start = Clock::now();
  done->error = unlocked([&] {
    Chunk& chunk = *self.chunk;
    Cutter* cutter = self.worker->cutter();
    load_range(options_, chunk, cutter);
    const bool is_large = chunk.bytes.size() >= large_step(options_);
    if (is_large) wait_for_room(self, done->place, chunk.bytes.size());
    self.reader.read(chunk, self.batch);
    std::vector<DocumentBatch> others = divide(self.batch, options_.chunk_size, cutter);
    const bool is_shared = !others.empty();
    if (is_shared) share_portions(self, *done, std::move(others));
    process(self, self.batch, *done);
    if (is_shared || chunk.bytes.capacity() > 2 * large_step(options_)) self.chunk.reset();
  });
  if (done->error) self.chunk.reset();
  processing_time_ += Clock::now() - start;
  add_to_line(std::move(*done));
}

/// Fills the thread's chunk. Nothing if this has only opened a lane.
std::optional<DoneBatch> Pool::read_chunk(Thread& self) {
  const ChunkSource::Offer offer = *source_.offer();
  ChunkSource::Lane& lane = *offer.lane;
  DoneBatch done{lane.next};
  bool has_read = true;
  const auto read = [&] {
    if (self.chunk == nullptr) self.chunk = make_chunk();
    self.chunk->clear();
    watch_growth(self, done.place);
    has_read = ChunkSource::read(lane, *self.chunk, self.worker->cutter());
  };
  source_.claim(offer);
  large_records_.begin(done.place);
  if (lane.is_instant()) {
    read();
  } else {
    const Clock::time_point start = Clock::now();
    if (const auto failure = unlocked(read)) std::rethrow_exception(failure);
    reading_time_ += Clock::now() - start;
  }
  done.next = source_.release(offer.lane, has_read);
  done.error = self.chunk->error;
  if (has_read) return done;
  release_text(done.place);
  return std::nullopt;
}

void Pool::release_text(Place batch) {
  if (large_records_.end_batch(batch)) helping_.bell.notify_all();
}

std::shared_ptr<Chunk> Pool::make_chunk() {
  const auto destroy = [this](Chunk* chunk) {
    record_room_.give_back(std::move(chunk->bytes));
    delete chunk;
  };
  return {new Chunk, destroy};
}

void Pool::watch_growth(Thread& self, Place place) {
  const uint64_t step = large_step(options_);
  self.chunk->before_growing = [this, &self, place, step, next = step](size_t size) mutable {
    if (size < next) return;
    next = size + step;
    const size_t large_records = wait_for_room(self, place, size);
    record_room_.enlarge(self.chunk->bytes, large_records);
  };
}

void Pool::share_portions(Thread& self, DoneBatch& first, std::vector<DocumentBatch> others) {
  const MutexLock lock(mutex_);
  Place next = first.next;
  for (size_t i = others.size(); i > 0; --i) {
    Place place = first.place;
    place.portion = i;
    portions_[place] = {next, std::move(others[i - 1]), self.chunk};
    next = place;
  }
  first.next = next;
  large_records_.add_batches(first.place, others.size());
  wake_another();
}

/// Without the mutex. Leaves in `done` all that its commit needs.
void Pool::process(Thread& self, DocumentBatch& batch, DoneBatch& done) const {
  // A huge record covers many chunks, in which no record starts.
  if (batch.parts.empty()) {
    done.batch = condense(batch);
    return;
  }
  unpack(batch, options_.keep_empty);
  self.worker->process(batch, *done.result);
  const bool keeps_parts = done.result->needs_parts() || needs_every_part(batch, options_);
  done.batch = keeps_parts ? std::exchange(batch, {}) : condense(batch);
  done.has_result = true;
  measure(done);
}

void Pool::add_to_line(DoneBatch done) {
  if (!done.has_result && done.result != nullptr) spare_results_.push_back(std::move(done.result));
  release_text(done.place);
  line_.add(std::move(done));
}

/// The one that was used last, whose buffers are the likeliest to be in a cache.
std::unique_ptr<BatchResult> Pool::take_result() {
  if (spare_results_.empty()) return job_.make_result();
  std::unique_ptr<BatchResult> result = std::move(spare_results_.back());
  spare_results_.pop_back();
  return result;
}

}  // namespace tokmill
