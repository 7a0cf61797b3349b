#include "lib/pipeline/ledger.hpp"

#include "formats/base/error.hpp"
#include "lib/corpus/plain_text.hpp"
#include "lib/pipeline/error_log.hpp"

namespace tokmill {
namespace {

constexpr uint64_t kMostWarnings = 5;

uint64_t count_line_feeds(const File& file, uint64_t size) {
  uint64_t count = 0;
  read_in_chunks(file, 0, size, [&](std::string_view bytes) { count += count_lines(bytes); });
  return count;
}

}  // namespace

Ledger::Ledger(const CorpusJob& job, const InputOptions& options, std::span<const Input> inputs,
               const RunOptions& run)
    : errors_(job.errors), options_(options), inputs_(inputs), run_(run), position_(job.start) {
  position_.counts.ignored_files = 0;
  for (const Input& input : inputs) {
    total_size_ += input.end.value_or(input.status.size) - input.begin;
    position_.counts.ignored_files += input.role == Input::Role::kIgnored;
  }
  if (!are_all_files(inputs)) total_size_ = 0;
}

uint64_t Ledger::line_of(uint32_t line_in_shard) {
  if (const Input& input = inputs_[position_.input]; !lines_before_)
    lines_before_ = input.begin > 0 ? count_line_feeds(File(input.path), input.begin) : 0;
  return *lines_before_ + position_.lines + line_in_shard + 1;
}

std::string Ledger::place(uint64_t line) const {
  return fmt::format("{}:{}{}", inputs_[position_.input].name(),
                     format_ == InputFormat::kParquet ? " row " : "", line);
}

void Ledger::record(const DocumentBatch& batch) {
  if (std::exchange(position_.input, batch.input) != batch.input) {
    position_.lines = 0;
    lines_before_.reset();
    doubts_.clear();
  }
  format_ = batch.format;
  for (const Doubt& doubt : batch.doubts) raise(doubt);
  throw_earliest(batch.faults);
  auto fault = batch.faults.begin();
  for (size_t i = 0; i < batch.parts.size() && (fault != batch.faults.end() || open_); ++i) {
    const TextPart& part = batch.parts[i];
    for (; fault != batch.faults.end() && fault->part == i; ++fault) {
      if (!open_ || (part.broken && !open_->broken))
        open_ = {line_of(fault->line), fault->cause, part.broken};
    }
    if (part.ends_document && open_) count(*std::exchange(open_, std::nullopt));
  }
  position_.offset = batch.next_offset.value_or(position_.offset);
  position_.lines += batch.lines;
  position_.raw_size += batch.raw_size;
  position_.counts.bytes += batch.size;
  position_.counts.empty_documents += batch.empty_documents;
  run_.progress(position_.raw_size, total_size_);
}

void Ledger::raise(const Doubt& doubt) {
  if (!doubts_.insert(doubt.message).second) return;
  const uint64_t seen = ++doubted_inputs_[doubt.message];
  if (seen > kMostWarnings) return;
  run_.warn(fmt::format(
      "{}: {}{}", doubt.line ? place(line_of(*doubt.line)) : inputs_[position_.input].name(),
      doubt.message, seen == kMostWarnings ? " (not said again for later files)" : ""));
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
    if (earliest->cause.starts_with(Fault::kInvalidUtf8) && format_ != InputFormat::kParquet)
      message += "; if the file has another encoding, name it, as in --encoding latin-1";
    message += " (--on-error skip or replace goes on past bad records)";
  }
  throw Error("{}", message);
}

void Ledger::count(const BadRecord& record) {
  CorpusCounts& counts = position_.counts;
  ++(record.broken ? counts.skipped_records : counts.repaired_records);
  const char* action = record.broken ? "skipped" : "repaired";
  if (errors_ != nullptr) {
    errors_->add(Json::Object{{"path", inputs_[position_.input].name()},
                              {"line", record.line},
                              {"action", action},
                              {"cause", record.cause}});
  }
  const uint64_t seen = counts.skipped_records + counts.repaired_records;
  if (seen > kMostWarnings) return;
  run_.warn(fmt::format("{}: {}: {}{}", place(record.line), action, record.cause,
                        seen == kMostWarnings ? " (later ones are only counted)" : ""));
}

}  // namespace tokmill
