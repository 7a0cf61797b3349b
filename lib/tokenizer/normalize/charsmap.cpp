#include "lib/tokenizer/normalize/charsmap.hpp"

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

constexpr uint32_t kValueFlag = 0x80000000;

[[noreturn]] void damaged() { throw Error("the character map is damaged"); }

}  // namespace

Charsmap::Charsmap(std::string_view blob) {
  if (blob.empty()) return;
  const uint32_t size = blob.size() > 4 ? load<uint32_t>(blob.data()) : 0;
  if (size == 0 || size % 1024 != 0 || size >= blob.size() - 4 || blob.back() != '\0') damaged();
  units_.resize(size / 4);
  std::memcpy(units_.data(), blob.data() + 4, size);
  replacements_ = blob.substr(4 + size);
  if (utf8::find_invalid(replacements_) != std::string_view::npos) damaged();
  survey();
}

uint32_t Charsmap::base(uint32_t node) const {
  const uint32_t unit = units_[node];
  return node ^ (unit >> 10) << ((unit & 0x200) >> 6);
}

uint32_t Charsmap::child(uint32_t node, uint8_t byte) const {
  const uint32_t at = base(node) ^ byte;
  return byte != 0 && (units_[at] & (kValueFlag | 0xFF)) == byte ? at : kNoNode;
}

Charsmap::Rule Charsmap::match(std::string_view text, bool longest) const {
  uint32_t node = 0;
  uint32_t best = kNoNode;
  size_t best_size = 0;
  for (size_t i = 0; i < text.size() && !units_.empty(); ++i) {
    node = child(node, uint8_t(text[i]));
    if (node == kNoNode) break;
    if (!ends_rule(node)) continue;
    best = node;
    best_size = i + 1;
    if (!longest) break;
  }
  if (best == kNoNode) return {};
  return {best_size, &replacements_[units_[base(best)] & ~kValueFlag]};
}

/// Walks every reachable unit, a character at a time. That checks all that match() relies on, and
/// finds the characters that take part in rules of several.
void Charsmap::survey() {
  std::vector<std::vector<uint32_t>> children(units_.size());  // By base.
  for (uint32_t at = 0; at < units_.size(); ++at) {
    const uint32_t label = units_[at] & (kValueFlag | 0xFF);
    if (label > 0 && label < 256) children[at ^ label].push_back(at);
  }
  struct Visit {
    uint32_t node;
    bool first;         // Within a rule's first character.
    std::string bytes;  // Of the current character so far.
  };
  if (base(0) >= units_.size()) damaged();
  std::vector<Visit> visits{{0, true, ""}};
  std::vector<bool> seen(units_.size());
  for (size_t budget = units_.size() * 256; !visits.empty(); --budget) {
    if (budget == 0) damaged();
    const Visit visit = std::move(visits.back());
    visits.pop_back();
    for (const uint32_t node : children[base(visit.node)]) {
      if (base(node) >= units_.size()) damaged();
      std::string bytes = visit.bytes + char(units_[node]);
      const auto [code, size] = utf8::decode_checked(bytes);
      if (code == utf8::kInvalid) {
        if (size < bytes.size() || ends_rule(node)) damaged();
        visits.push_back({node, visit.first, std::move(bytes)});
        continue;
      }
      if (ends_rule(node)) {
        const uint32_t value = units_[base(node)] & ~kValueFlag;
        if (value >= replacements_.size() || utf8::is_continuation(replacements_[value])) damaged();
        if (visit.first) singles_.add(code);
      }
      if (!visit.first) followers_.add(code);
      has_ascii_follower_ |= !visit.first && code < 0x80;
      if (visit.first && !children[base(node)].empty()) openers_.add(code);
      if (!seen[base(node)]) visits.push_back({node, false, ""});
      seen[base(node)] = true;
    }
  }
}

std::optional<Seam> Charsmap::carry(Seam seam) const {
  if (followers_.contains(seam.left) || followers_.contains(seam.right)) return std::nullopt;
  if (openers_.contains(seam.right) && (!seam.ascii_follows || has_ascii_follower_))
    return std::nullopt;
  const Rule left = longest(utf8::Encoded(seam.left).view());
  const Rule right = longest(utf8::Encoded(seam.right).view());
  if ((left.size > 0 && left.replacement.empty()) ||
      (right.size > 0 && right.replacement.empty())) {
    return std::nullopt;
  }
  return Seam{left.size > 0 ? utf8::last(left.replacement) : seam.left,
              right.size > 0 ? utf8::first(right.replacement) : seam.right};
}

}  // namespace tokmill
