// NFC, NFD, NFKC and NFKD.

#include <algorithm>

#include "formats/base/byte_mask.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/normalize/steps.hpp"
#include "lib/unicode/composition.hpp"

namespace tokmill {
namespace {

struct Unit {
  char32_t code;
  int32_t consumes;  ///< How many source characters it stands for, perhaps none.
  uint8_t combining_class;
};

void sort_marks(std::vector<Unit>& units) {
  const auto is_starter = [](const Unit& unit) { return unit.combining_class == 0; };
  for (auto run = units.begin(); run != units.end();) {
    run = std::find_if_not(run, units.end(), is_starter);
    const auto end = std::find_if(run, units.end(), is_starter);
    if (end - run > 1) {
      std::stable_sort(run, end,
                       [](Unit a, Unit b) { return a.combining_class < b.combining_class; });
    }
    run = end;
  }
}

void compose_all(std::vector<Unit>& units) {
  Unit* starter = nullptr;
  Unit* end = units.data();
  for (const Unit unit : units) {
    // A mark in between blocks this one unless its class is lower.
    const bool reaches = starter != nullptr &&
                         (end - 1 == starter || end[-1].combining_class < unit.combining_class);
    if (const char32_t composite = reaches ? unicode::compose(starter->code, unit.code) : 0) {
      starter->code = composite;
      starter->consumes += unit.consumes;
      continue;
    }
    if (unit.combining_class == 0) starter = end;
    *end++ = unit;
  }
  units.resize(size_t(end - units.data()));
}

class UnicodeFormStep final : public NormalizerStep {
 public:
  explicit UnicodeFormStep(spec::UnicodeForm form)
      : form_(form), unsettled_(unicode::unsettled_characters(form.compose, form.compatible)) {}

  /// Rewrites only the runs of unsettled characters, each with the character before it.
  Text apply(Text text, Start /*start*/, TextBuffer& room) const override {
    const std::string_view bytes = text.bytes;
    size_t at = find_unsettled(bytes, 0);
    if (at == bytes.size()) return text;
    Rewriter out(text, room);
    std::vector<Unit> units;
    size_t done = 0;
    for (; at < bytes.size(); at = find_unsettled(bytes, done)) {
      const size_t begin = at > done ? utf8::previous(bytes, at) : at;
      out.keep(bytes.substr(done, begin - done));
      for (done = at;
           done < bytes.size() && unsettled_.contains(utf8::decode(&bytes[done]).code);) {
        done += utf8::decode(&bytes[done]).size;
      }
      rewrite(bytes.substr(begin, done - begin), units, out);
    }
    out.keep(bytes.substr(done));
    return out.text();
  }

  bool carry(Seam seam, std::vector<Seam>& out) const override {
    if (form_.compose) {
      out.push_back(seam);
      return !unsettled_.contains(seam.left) && !unsettled_.contains(seam.right) &&
             (seam.ascii_follows || !unicode::changes_with_next(seam.right));
    }
    std::u32string left;
    std::u32string right;
    unicode::decompose(seam.left, form_.compatible, left);
    unicode::decompose(seam.right, form_.compatible, right);
    out.push_back({left.back(), right.front()});
    return unicode::combining_class(left.back()) == 0 && unicode::combining_class(right[0]) == 0;
  }

  bool starts_afresh_at(char32_t c) const override {
    if (form_.compose) return false;
    std::u32string parts;
    unicode::decompose(c, form_.compatible, parts);
    return unicode::combining_class(parts.front()) == 0;
  }

 private:
  size_t find_unsettled(std::string_view text, size_t at) const {
    for (; at < text.size(); at += 64) {
      const auto starts_longer = [](Bytes16 bytes) { return bytes >= 0xC0; };
      for (uint64_t leads = byte_mask(&text[at], starts_longer); leads != 0; leads &= leads - 1) {
        const size_t lead = at + size_t(std::countr_zero(leads));
        if (lead >= text.size()) break;
        if (unsettled_.contains(utf8::decode(&text[lead]).code)) return lead;
      }
    }
    return text.size();
  }

  void rewrite(std::string_view run, std::vector<Unit>& units, Rewriter& out) const {
    units.clear();
    std::u32string parts;
    utf8::for_each(run, [&](char32_t c, std::string_view) {
      parts.clear();
      unicode::decompose(c, form_.compatible, parts);
      for (size_t i = 0; i < parts.size(); ++i) {
        units.push_back({parts[i], i == 0 ? 1 : 0, unicode::combining_class(parts[i])});
      }
    });
    sort_marks(units);
    if (form_.compose) compose_all(units);
    for (const Unit unit : units)
      out.replace(size_t(unit.consumes), utf8::Encoded(unit.code).view());
  }

  spec::UnicodeForm form_;
  unicode::Set unsettled_;
};

}  // namespace

std::unique_ptr<NormalizerStep> make_step(const spec::UnicodeForm& form) {
  return std::make_unique<UnicodeFormStep>(form);
}

}  // namespace tokmill
