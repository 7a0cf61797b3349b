#include "lib/encode/input_accounts.hpp"

namespace tokmill {
namespace {

/// Those that are seldom 0 come first, which keeps the stored rows short.
std::vector<Counter> list_counters(TokenCounts& tokens, CorpusCounts& corpus) {
  std::vector<Counter> all{{"documents", &tokens.documents},
                           {"sequences", &tokens.sequences},
                           {"tokens", &tokens.tokens}};
  std::ranges::copy(corpus.counters(), std::back_inserter(all));
  all.push_back({"special_tokens", &tokens.special_tokens});
  all.push_back({"unknown_tokens", &tokens.unknown_tokens});
  if (tokens.chat) {
    for (const auto& [name, member] : kChatCounts) all.push_back({name, &(*tokens.chat.*member)});
  }
  if (tokens.left_out) {
    all.push_back({"short_documents", &tokens.left_out->short_documents});
    all.push_back({"long_documents", &tokens.left_out->long_documents});
  }
  return all;
}

}  // namespace

std::vector<Input> InputAccounts::mark_copied(std::span<const Input> inputs, size_t begun) {
  assert(inputs.size() == keys_.size());
  std::vector<Input> marked(inputs.begin(), inputs.end());
  for (size_t i = 0; i < inputs.size(); ++i) {
    ignored_inputs_ += inputs[i].role == Input::Role::kIgnored;
    marked[i].is_copied =
        earlier_ != nullptr && i >= begun && inputs[i].is_read() && earlier_->has(keys_[i]);
    is_copied_.push_back(marked[i].is_copied);
  }
  return marked;
}

void InputAccounts::restore(InputTable table) {
  table_ = std::move(table);
  sums_.assign(table_.counts.size(), 0);
  for (const InputTable::Row& row : table_.rows) {
    for (size_t i = 0; i < sums_.size(); ++i) sums_[i] += row.values[i];
  }
}

void InputAccounts::before_input(size_t input, TokenCounts& tokens, CorpusCounts& corpus,
                                 const EarlierDataset::Outputs& outputs) {
  const std::vector<Counter> counters = list_counters(tokens, corpus);
  if (table_.counts.empty()) {
    for (const Counter& counter : counters) table_.counts.emplace_back(counter.name);
    if (has_fields_) table_.counts.emplace_back(InputTable::kFields);
  }
  if (table_.counts.size() != counters.size() + has_fields_)
    throw Error("the checkpoint is of another job");
  sums_.resize(counters.size());
  while (table_.rows.size() < input) {
    InputTable::Row row{keys_[table_.rows.size()]};
    for (size_t i = 0; i < counters.size(); ++i) {
      const uint64_t of_none = counters[i].value == &corpus.ignored_files ? ignored_inputs_ : 0;
      row.values.push_back(*counters[i].value - of_none - sums_[i]);
      sums_[i] += row.values.back();
    }
    if (has_fields_) row.values.push_back(corpus.fields_in_input);
    corpus.fields_in_input = 0;
    table_.rows.push_back(std::move(row));
  }

  if (earlier_ == nullptr) return;
  if (input == keys_.size() || !is_copied_[input]) return earlier_->flush(outputs);
  const InputTable::Row& row = earlier_->copy(keys_[input], outputs);
  for (const Counter& counter : counters)
    *counter.value += row.values[earlier_->table().column(counter.name)];
  if (!has_fields_) return;
  corpus.fields_in_input = row.values[earlier_->table().column(InputTable::kFields)];
  const bool has_records = row.values[earlier_->table().column("bytes")] > 0;
  corpus.fields_seen.add({has_records ? 1U : 0U, corpus.fields_in_input});
}

}  // namespace tokmill
