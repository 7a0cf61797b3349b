#include "lib/pipeline/ledger.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

Ledger::Ledger(const InputOptions& options, std::span<const Input> inputs, const RunOptions& run)
    : options_(options), inputs_(inputs), run_(run) {
  if (are_all_files(inputs)) {
    for (const Input& input : inputs) total_size_ += input.status.size;
  }
}

void Ledger::record(const DocumentBatch& batch) {
  if (batch.input != input_) {
    lines_ = 0;
    doubts_.clear();
  }
  input_ = batch.input;
  for (const auto [line, message] : batch.doubts) {
    if (doubts_.insert(message).second)
      run_.warn(fmt::format("{}:{}: {}", inputs_[input_].name(), lines_ + line + 1, message));
  }
  throw_earliest(batch.faults);
  auto fault = batch.faults.begin();
  for (size_t i = 0;
       i < batch.parts.size() && (fault != batch.faults.end() || document_ != State::kSound); ++i) {
    for (; fault != batch.faults.end() && fault->part == i; ++fault)
      record_fault(*fault, batch.parts[i].broken);
    if (batch.parts[i].ends_document) document_ = State::kSound;
  }
  lines_ += batch.lines;
  counts_.bytes += batch.size;
  counts_.empty_documents += batch.empty_documents;
  done_size_ += batch.raw_size;
  if (run_.on_progress) run_.on_progress(done_size_, total_size_);
}

/// Of the faults that the options do not let pass.
void Ledger::throw_earliest(std::span<const Fault> faults) const {
  const Fault* earliest = nullptr;
  for (const Fault& fault : faults) {
    const bool stops = fault.fatal || options_.on_error == OnError::kFail;
    if (stops && (earliest == nullptr || fault.line < earliest->line)) earliest = &fault;
  }
  if (earliest == nullptr) return;
  const bool avoidable = !earliest->fatal && run_.offers_on_error;
  throw Error("{}:{}: {}{}", inputs_[input_].name(), lines_ + earliest->line + 1, earliest->cause,
              avoidable ? " (--on-error skip or replace goes on past bad records)" : "");
}

void Ledger::record_fault(const Fault& fault, bool broken) {
  const State state = broken ? State::kBroken : State::kRepaired;
  if (state <= document_) return;
  counts_.repaired_records -= document_ == State::kRepaired;
  ++(broken ? counts_.skipped_records : counts_.repaired_records);
  document_ = state;
  constexpr uint64_t kMostWarnings = 5;
  const uint64_t seen = counts_.skipped_records + counts_.repaired_records;
  if (seen > kMostWarnings) return;
  run_.warn(fmt::format("{}:{}: {}: {}{}", inputs_[input_].name(), lines_ + fault.line + 1,
                        broken ? "skipped" : "repaired", fault.cause,
                        seen == kMostWarnings ? " (later ones are only counted)" : ""));
}

}  // namespace tokmill
