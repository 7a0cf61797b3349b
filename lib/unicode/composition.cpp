#include "lib/unicode/composition.hpp"

#include <unordered_map>

#include "lib/unicode/tables.hpp"

namespace tokmill::unicode {
namespace {

// A Hangul syllable is a leading consonant, a vowel, and perhaps a trailing consonant.
constexpr char32_t kFirstSyllable = 0xAC00;
constexpr char32_t kFirstLead = 0x1100;
constexpr char32_t kFirstVowel = 0x1161;
constexpr char32_t kNoTrail = 0x11A7;
constexpr char32_t kLeads = 19;
constexpr char32_t kVowels = 21;
constexpr char32_t kTrails = 28;
constexpr char32_t kSyllables = kLeads * kVowels * kTrails;

bool is_open_syllable(char32_t c) {
  return c - kFirstSyllable < kSyllables && (c - kFirstSyllable) % kTrails == 0;
}

struct Data {
  Data() {
    const auto pairs = tables::combining_classes();
    classes.resize(pairs[pairs.size() - 2] + 1);
    for (size_t i = 0; i < pairs.size(); i += 2) classes[pairs[i]] = uint8_t(pairs[i + 1]);
    const auto triples = tables::compositions();
    for (size_t i = 0; i < triples.size(); i += 3) {
      composites[uint64_t{triples[i]} << 32 | triples[i + 1]] = triples[i + 2];
      firsts.add(triples[i]);
      seconds.add(triples[i + 1]);
      results.add(triples[i + 2]);
    }
  }

  Mapping canonical{tables::canonical()};
  Mapping compatible{tables::compatible()};
  std::vector<uint8_t> classes;
  std::unordered_map<uint64_t, char32_t> composites;
  Set firsts;
  Set seconds;
  Set results;
};

const Data& data() {
  static const Data kData;
  return kData;
}

}  // namespace

uint8_t combining_class(char32_t c) { return c < data().classes.size() ? data().classes[c] : 0; }

void decompose(char32_t c, bool compatible, std::u32string& out) {
  if (const char32_t index = c - kFirstSyllable; index < kSyllables) {
    out.push_back(kFirstLead + index / (kVowels * kTrails));
    out.push_back(kFirstVowel + index / kTrails % kVowels);
    if (index % kTrails != 0) out.push_back(kNoTrail + index % kTrails);
    return;
  }
  const bool differs = compatible && data().compatible.keys().contains(c);
  const auto parts = (differs ? data().compatible : data().canonical).find(c);
  if (parts.empty()) out += c;
  out.append(parts.begin(), parts.end());
}

char32_t compose(char32_t first, char32_t second) {
  if (first - kFirstLead < kLeads && second - kFirstVowel < kVowels) {
    return kFirstSyllable + ((first - kFirstLead) * kVowels + second - kFirstVowel) * kTrails;
  }
  if (is_open_syllable(first) && second - kNoTrail - 1 < kTrails - 1)
    return first + second - kNoTrail;
  if (!data().seconds.contains(second)) return 0;
  const auto found = data().composites.find(uint64_t{first} << 32 | second);
  return found == data().composites.end() ? 0 : found->second;
}

bool changes_with_next(char32_t c) {
  return data().firsts.contains(c) || data().results.contains(c) || c - kFirstLead < kLeads ||
         is_open_syllable(c);
}

Set unsettled_characters(bool composed, bool compatible) {
  Set set(composed ? Ranges{{kFirstVowel, kFirstVowel + kVowels - 1},
                            {kNoTrail + 1, kNoTrail + kTrails - 1}}
                   : Ranges{{kFirstSyllable, kFirstSyllable + kSyllables - 1}});
  const auto add_keys = [&](std::span<const char32_t> records, bool spare_composites) {
    for (size_t at = 0; at < records.size(); at += 2 + records[at + 1]) {
      if (!spare_composites || !data().results.contains(records[at])) set.add(records[at]);
    }
  };
  add_keys(tables::canonical(), composed);
  if (compatible) add_keys(tables::compatible(), false);
  const auto pairs = tables::combining_classes();
  for (size_t i = 0; i < pairs.size(); i += 2) set.add(pairs[i]);
  const auto triples = tables::compositions();
  for (size_t i = 0; composed && i < triples.size(); i += 3) set.add(triples[i + 1]);
  return set;
}

}  // namespace tokmill::unicode
