#include "lib/tokenizer/pretokenize/automata/split_table.hpp"

#include <cassert>

#include "formats/base/bytes.hpp"
#include "lib/tokenizer/pretokenize/automata/numbering.hpp"

namespace tokmill {
namespace {

static_assert(SplitTable::kWithinSymbol + CharKinds::kMost <= UINT8_MAX);

/// A candidate and its link. Those of a row are sorted.
using Candidate = std::pair<Splitting::State, uint8_t>;
using Candidates = std::vector<Candidate>;

uint8_t link_to(size_t candidate, Mark mark = Mark::kContinues) {
  const uint8_t starts = mark == Mark::kStarts ? SplitTable::kStartsBit : 0;
  const uint8_t dropped = mark == Mark::kIsDropped ? SplitTable::kDroppedBit : 0;
  return uint8_t(8 * candidate | starts | dropped);
}

Candidates after_character(const Splitting& splitting, const Candidates& before, uint32_t kind) {
  Candidates after;
  for (size_t i = 0; i < before.size(); ++i) {
    for (const Mark mark : kAllMarks) {
      const Splitting::State state = splitting.next(before[i].first, kind, mark);
      if (state != Splitting::kRejected) after.emplace_back(state, link_to(i, mark));
    }
  }
  assert(!after.empty() && "every text has a marking");
  std::sort(after.begin(), after.end());
  return after;
}

Candidates after_later_byte(Candidates candidates) {
  for (size_t i = 0; i < candidates.size(); ++i) candidates[i].second = link_to(i);
  return candidates;
}

/// The cells of a row that do not name another.
void describe(const Splitting& splitting, const Candidates& candidates, SplitTable::Row* cells) {
  uint64_t links = 0;
  for (size_t i = 0; i < candidates.size(); ++i) {
    links |= uint64_t{candidates[i].second} << 8 * i;
    if (splitting.accepts(candidates[i].first)) cells[SplitTable::kLastLinkCell] = link_to(i);
  }
  store(cells, links);
  cells[SplitTable::kIsSureCell] = candidates.size() == 1;
}

std::optional<std::vector<SplitTable::Row>> find_cells(const Splitting& splitting) {
  const size_t width = SplitTable::kFirstKindCell + splitting.kinds().size();
  Numbering<Candidates> rows;
  const auto row_of = [&](const Candidates& candidates) {
    return SplitTable::Row(rows.number(candidates) * width);
  };
  row_of({{Splitting::kStart, link_to(0)}});
  std::vector<SplitTable::Row> all;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    const Candidates& candidates = rows[row];
    if (candidates.size() > SplitTable::kMostCandidates || row * width > UINT16_MAX)
      return std::nullopt;
    all.resize(all.size() + width);
    SplitTable::Row* cells = &all[row * width];
    describe(splitting, candidates, cells);
    cells[SplitTable::kWithinCell] = row_of(after_later_byte(candidates));
    for (uint32_t kind = 0; kind < splitting.kinds().size(); ++kind)
      cells[SplitTable::kFirstKindCell + kind] =
          row_of(after_character(splitting, candidates, kind));
  }
  return all;
}

std::vector<uint8_t> list_common_kinds(const CharKinds& kinds) {
  constexpr char32_t kEnd = 0x10000;
  std::vector<uint8_t> all;
  for (size_t i = 0; all.size() < kEnd; ++i) {
    const char32_t end = i + 1 < kinds.runs.size() ? kinds.runs[i + 1].first : kEnd;
    all.resize(std::min(end, kEnd), uint8_t(kinds.runs[i].kind));
  }
  return all;
}

bool ever_drops(const Splitting& splitting) {
  for (Splitting::State state = 0; state < splitting.size(); ++state) {
    for (uint32_t kind = 0; kind < splitting.kinds().size(); ++kind) {
      if (splitting.next(state, kind, Mark::kIsDropped) != Splitting::kRejected) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<SplitTable> SplitTable::of(const Splitting& splitting) {
  auto cells = find_cells(splitting);
  if (!cells) return std::nullopt;
  SplitTable table{.kinds = splitting.kinds(),
                   .common_kinds = freeze(list_common_kinds(splitting.kinds())),
                   .cells = freeze(std::move(*cells)),
                   .seams = freeze(find_seams(splitting)),
                   .drops = ever_drops(splitting)};
  for (char32_t c = 0; c < kWithinSymbol; ++c)
    table.cell_of_symbol[c] = uint8_t(kFirstKindCell + table.kind_of(c));
  for (size_t i = 0; i <= table.kinds.size(); ++i)
    table.cell_of_symbol[kWithinSymbol + i] = uint8_t(kWithinCell + i);
  return table;
}

}  // namespace tokmill
