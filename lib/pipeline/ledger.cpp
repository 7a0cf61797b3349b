#include "lib/pipeline/ledger.hpp"

#include <cassert>

#include "formats/base/error.hpp"
#include "lib/corpus/entrances.hpp"
#include "lib/pipeline/error_log.hpp"

namespace tokmill {
namespace {

constexpr uint64_t kMostWarnings = 5;

}  // namespace

Ledger::Ledger(const CorpusJob& job, const InputOptions& options, std::span<const Input> inputs,
               const RunOptions& run)
    : job_(job), options_(options), inputs_(inputs), run_(run), position_(job.start) {
  uint64_t ignored = 0;
  for (const Input& input : inputs) {
    total_size_ += input.limit() - input.begin;
    ignored += input.role == Input::Role::kIgnored;
  }
  // A job that resumes has counted these, and any members of archives besides.
  position_.counts.ignored_files = std::max(position_.counts.ignored_files, ignored);
  std::optional<uint64_t>& filtered = position_.counts.filtered_records;
  if (options.fields.filter != nullptr) filtered = filtered.value_or(0);
  if (!are_all_files(inputs)) total_size_ = 0;
}

uint64_t Ledger::line_of(uint32_t line_in_chunk) {
  if (!lines_before_)
    lines_before_ = count_lines_before(options_, inputs_[position_.input], format_);
  return *lines_before_ + position_.lines + line_in_chunk + 1;
}

std::string Ledger::place(uint64_t line) const {
  return fmt::format("{}:{}{}", name_, is_table(format_) ? " row " : "", line);
}

void Ledger::enter(const DocumentBatch& batch) {
  const bool is_first = name_.empty();
  if (job_.before_input && (is_first || position_.input != batch.input))
    job_.before_input(batch.input, position_.counts);
  const bool is_new =
      position_.input != batch.input || position_.point.member != batch.member.number;
  if (is_new) {
    position_.input = batch.input;
    position_.point.member = batch.member.number;
    position_.lines = 0;
    lines_before_.reset();
    doubts_.clear();
  }
  if (is_new || is_first)
    name_ = batch.member.number > 0 ? batch.member.name : inputs_[batch.input].name();
  format_ = batch.format;
}

/// A document that was not cut and is unreadable never reaches the job. So a fault of reading
/// comes before one of the job, and the same is logged wherever the cuts fall.
void Ledger::note(const Fault& fault, bool broken) {
  const auto gravity = [](bool is_broken, bool of_job) { return is_broken ? (of_job ? 1 : 2) : 0; };
  if (!open_ || gravity(broken, fault.of_job) > gravity(open_->broken, open_->of_job))
    open_ = {line_of(fault.line), fault.cause, broken, fault.of_job};
}

void Ledger::follow_documents(const DocumentBatch& batch) {
  bool& has_documents = position_.counts.has_documents;
  auto fault = batch.faults.begin();
  for (size_t i = 0; i < batch.parts.size(); ++i) {
    if (fault == batch.faults.end() && !open_ && has_documents) return;
    const TextPart& part = batch.parts[i];
    for (; fault != batch.faults.end() && fault->part == i; ++fault) {
      // A part that was repaired may have been broken since, by a later fault.
      const bool is_last = fault + 1 == batch.faults.end() || fault[1].part != i;
      note(*fault, part.broken && is_last);
    }
    if (!part.ends_document) continue;
    has_documents |= !open_ || !open_->broken;
    if (open_) count(*open_);
    open_.reset();
  }
}

bool needs_every_part(const DocumentBatch& batch, const InputOptions& options) {
  // With kFail, no batch is committed after a fault.
  const bool may_be_of_bad_record =
      options.on_error != OnError::kFail && !batch.has_whole_documents();
  return !batch.faults.empty() || may_be_of_bad_record;
}

void Ledger::record(DocumentBatch& batch) {
  assert(batch.input >= position_.input && "batches come in input order");
  assert(std::is_sorted(batch.faults.begin(), batch.faults.end(),
                        [](const Fault& a, const Fault& b) { return a.part < b.part; }));
  enter(batch);
  for (const Doubt& doubt : batch.doubts) raise(doubt);
  throw_earliest(batch.faults);
  follow_documents(batch);
  if (options_.fields.is_used()) follow_fields(batch);
  if (options_.needs_lines) batch.first_line = line_of(0);
  if (!job_.bytes_by_input.empty()) job_.bytes_by_input[batch.input] += batch.size;
  position_.counts.ignored_files += batch.is_ignored_member;
  position_.point = batch.next_point().value_or(position_.point);
  position_.lines += batch.lines;
  position_.raw_size += batch.raw_size;
  position_.counts.bytes += batch.size;
  position_.counts.empty_documents += batch.empty_documents;
  run_.progress(position_.raw_size, total_size_);
}

/// Only the end can show that no record has a field, but a long job should hint at it early.
void Ledger::follow_fields(const DocumentBatch& batch) {
  constexpr uint64_t kSuspectBytes = uint64_t{4} << 30;
  CorpusCounts& counts = position_.counts;
  if (counts.filtered_records) *counts.filtered_records += batch.filtered_records;
  counts.fields_seen.add(batch.fields_seen);
  counts.fields_in_input |= batch.fields_seen.fields;
  if (counts.bytes >= kSuspectBytes || counts.bytes + batch.size < kSuspectBytes) return;
  for (const std::string& name : options_.fields.names_beyond(counts.fields_seen.fields))
    run_.warn("so far, " + describe_unseen_field(name, counts.fields_seen.others));
}

void Ledger::raise(const Doubt& doubt) {
  if (!doubts_.insert(doubt.message).second) return;
  const uint64_t seen = ++doubted_inputs_[doubt.message];
  if (seen > kMostWarnings) return;
  run_.warn(fmt::format("{}: {}{}", doubt.line ? place(line_of(*doubt.line)) : name_, doubt.message,
                        seen == kMostWarnings ? " (not said again for later files)" : ""));
}

/// Of the faults that the options do not let pass.
void Ledger::throw_earliest(std::span<const Fault> faults) {
  const Fault* earliest = nullptr;
  for (const Fault& fault : faults) {
    const bool stops = fault.fatal || options_.on_error == OnError::kFail;
    if (stops && (earliest == nullptr || fault.line < earliest->line)) earliest = &fault;
  }
  if (earliest == nullptr) return;
  std::string message = place(line_of(earliest->line)) + ": " + earliest->cause;
  if (!earliest->fatal && run_.offers_on_error) {
    const bool has_encoding = !is_table(format_) && format_ != InputFormat::kWet;
    if (format_ == InputFormat::kJsonl &&
        earliest->cause.find("object a line") != std::string::npos)
      message += "; if records span lines, pass --input-format json";
    if (earliest->cause.starts_with(Fault::kInvalidUtf8) && has_encoding)
      message +=
          "; if the file has another encoding, name it, as in --encoding latin-1, or cp1252 for "
          "one from Windows";
    message += " (--on-error skip or replace goes on past bad records)";
  }
  throw Error("{}", message);
}

void Ledger::count(const BadRecord& record) {
  CorpusCounts& counts = position_.counts;
  ++(record.broken ? counts.skipped_records : counts.repaired_records);
  const char* action = record.broken ? "skipped" : "repaired";
  if (job_.errors != nullptr) {
    job_.errors->add(Json::Object{
        {"path", name_}, {"line", record.line}, {"action", action}, {"cause", record.cause}});
  }
  const uint64_t seen = counts.skipped_records + counts.repaired_records;
  if (seen > kMostWarnings) return;
  run_.warn(fmt::format("{}: {}: {}{}", place(record.line), action, record.cause,
                        seen == kMostWarnings ? " (later ones are only counted)" : ""));
}

}  // namespace tokmill
