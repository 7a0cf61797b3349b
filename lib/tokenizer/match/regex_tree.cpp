#include "lib/tokenizer/match/regex_tree.hpp"

#include <algorithm>
#include <cassert>
#include <functional>

namespace tokmill {
namespace {

/// A sequence or choice of one part is that part.
RegexTree unwrapped(RegexTree tree) {
  if (tree.parts.size() != 1) return tree;
  return std::move(tree.parts[0]);
}

}  // namespace

RegexTree RegexTree::character(unicode::Ranges set) {
  return {.kind = kCharacter, .set = std::move(set)};
}

RegexTree RegexTree::around(Kind kind, RegexTree part) {
  RegexTree tree{kind};
  tree.parts.push_back(std::move(part));
  return tree;
}

RegexTree RegexTree::look(Kind kind, unicode::Ranges set) {
  return around(kind, character(std::move(set)));
}

RegexTree RegexTree::pair(Kind kind, RegexTree first, RegexTree second) {
  RegexTree tree = around(kind, std::move(first));
  tree.parts.push_back(std::move(second));
  return tree;
}

bool RegexTree::may_be_empty() const {
  const auto is_emptiable = std::mem_fn(&RegexTree::may_be_empty);
  switch (kind) {
    case kCharacter: return false;
    case kSequence: return std::all_of(parts.begin(), parts.end(), is_emptiable);
    case kChoice:
    case kAtomic: return std::any_of(parts.begin(), parts.end(), is_emptiable);
    case kRepeat: return counts.least == 0 || parts[0].may_be_empty();
    default: return true;
  }
}

void RegexTreeBuilder::add(RegexTree element) {
  if (!has_given_up_) elements().push_back(std::move(element));
}

void RegexTreeBuilder::open(RegexTree::Kind kind) {
  groups_.push_back({kind, {RegexTree::kChoice}});
  next_alternative();
}

void RegexTreeBuilder::next_alternative() { groups_.back().choice.parts.emplace_back(); }

void RegexTreeBuilder::close() {
  assert(groups_.size() > 1);
  add(take_group());
}

RegexTree RegexTreeBuilder::take_group() {
  Group group = std::move(groups_.back());
  groups_.pop_back();
  for (RegexTree& sequence : group.choice.parts) sequence = unwrapped(std::move(sequence));
  RegexTree body = unwrapped(std::move(group.choice));
  if (group.kind == RegexTree::kChoice) return body;
  return RegexTree::around(group.kind, std::move(body));
}

void RegexTreeBuilder::repeat(RegexTree::Counts counts) {
  constexpr size_t kMostRepeats = 256;  // This bounds the tree's depth.
  ++repeats_;
  if (has_given_up_ || repeats_ > kMostRepeats) return give_up();
  if (elements().empty() || counts.least > counts.most) return give_up();
  RegexTree& last = elements().back();
  // The engines differ on when a repeat of nothing stops, and Oniguruma rewrites nested lazy ones.
  const bool nests_lazily =
      last.kind == RegexTree::kRepeat && (counts.is_lazy || last.counts.is_lazy);
  if (last.may_be_empty() || nests_lazily) return give_up();
  last = RegexTree::around(RegexTree::kRepeat, std::move(last));
  last.counts = counts;
}

void RegexTreeBuilder::make_atomic() {
  if (has_given_up_) return;
  RegexTree& last = elements().back();
  last = RegexTree::around(RegexTree::kAtomic, std::move(last));
}

std::optional<RegexTree> RegexTreeBuilder::finish() {
  assert(groups_.size() == 1);
  if (has_given_up_) return std::nullopt;
  return take_group();
}

}  // namespace tokmill
