#include "lib/tokenizer/pretokenize/pre_tokenizer.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/tokenizer/pretokenize/steps.hpp"

namespace tokmill {

PreTokenizer::PreTokenizer(std::vector<PlannedStep> plan, const Kernel& kernel)
    : plan_(std::move(plan)) {
  const auto make_own = [&](const spec::PreTokenizer& step) {
    const auto* marking = std::get_if<spec::MarkSpaces>(&step);
    reads_origins_ |= marking != nullptr && marking->prefix == spec::Prefix::kFirst;
    return std::visit([](const auto& kind) { return make_step(kind); }, step);
  };
  const Overloaded make{make_own,
                        [&](KnownPattern pattern) { return make_step(kernel.scanner(pattern)); },
                        [](const SplitTable& table) { return make_step(table); }};
  for (const PlannedStep& step : plan_) steps_.push_back(std::visit(make, step));
  if (plan_.empty()) return;
  if (const auto* pattern = std::get_if<KnownPattern>(&plan_.back()))
    last_kernel_ = kernel.scanner(*pattern);
  if (const auto* table = std::get_if<SplitTable>(&plan_.back()); table && !table->drops)
    last_table_ = table;
}

std::vector<Engine> PreTokenizer::engines() const {
  std::vector<Engine> all;
  for (const auto& step : steps_) all.push_back(step->engine());
  std::erase(all, Engine::kNone);
  return all;
}

void PreTokenizer::apply(Text text, Start start, size_t steps, Pieces& out,
                         SplitScratch& scratch) const {
  out.text = text;
  out.start = start;
  out.spans.clear();
  if (!text.bytes.empty()) out.spans.push_back({0, uint32_t(text.bytes.size())});
  size_t spare = 0;
  for (size_t i = 0; i < steps && !out.spans.empty(); ++i) {
    StepRoom& room = scratch.rooms[spare];
    scratch.spans.clear();
    steps_[i]->apply(out, scratch.spans, room);
    out.spans.swap(scratch.spans);
    if (out.text.bytes.data() == room.text.bytes.data()) spare ^= 1;
    if (out.text.bytes.size() > UINT32_MAX) throw Error("a text grows past 4 GiB when split");
  }
}

std::optional<SplitSeam> PreTokenizer::carry(Seam seam) const {
  SplitSeam carried{seam};
  for (const auto& step : steps_) {
    if (carried.state != SplitSeam::kDropped && !step->carry(carried)) return std::nullopt;
  }
  return carried;
}

}  // namespace tokmill
