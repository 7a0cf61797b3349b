#include "lib/tokenizer/models/free_cuts.hpp"

#include <array>
#include <set>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {
namespace {

/// The characters before which cuts are sought. Each group is judged as a whole, which keeps the
/// automaton that makes the cuts small.
std::vector<unicode::Ranges> cut_groups() {
  return {{{' ', ' '}}, {{'\t', '\t'}},           {{'\n', '\n'}},
          {{'0', '9'}}, {{'A', 'Z'}, {'a', 'z'}}, {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}};
}

/// What tokens have right before each ASCII character.
class Predecessors {
 public:
  void add_token(std::string_view bytes) {
    for (size_t at = 1; at < bytes.size(); ++at) {
      const auto right = uint8_t(bytes[at]);
      const auto left = uint8_t(bytes[at - 1]);
      if (right >= kAscii) continue;
      if (left < kAscii) {
        ascii_[right][left] = true;
      } else {
        others_[right].insert(whole_last(bytes.substr(0, at)));
      }
    }
  }

  unicode::Ranges of(const unicode::Ranges& group) const {
    std::set<char32_t> all;
    for (char32_t right = 0; right < kAscii; ++right) {
      if (!unicode::contains(group, right)) continue;
      for (char32_t left = 0; left < kAscii; ++left) {
        if (ascii_[right][left]) all.insert(left);
      }
      all.insert(others_[right].begin(), others_[right].end());
    }
    unicode::Ranges singles;
    // A token that starts within a character could follow the start of many.
    const bool has_any_other = all.erase(utf8::kInvalid) > 0;
    for (const char32_t c : all) singles.push_back({c, c});
    const unicode::Ranges others{{kAscii, utf8::kCodePoints - 1}};
    return unicode::unite(std::move(singles), has_any_other ? others : unicode::Ranges());
  }

 private:
  static constexpr char32_t kAscii = 0x80;

  /// The last character, or kInvalid if the bytes do not hold all of it.
  static char32_t whole_last(std::string_view bytes) {
    const std::string_view last = bytes.substr(utf8::previous(bytes, bytes.size()));
    const auto [code, size] = utf8::decode_checked(last);
    return size == last.size() ? code : utf8::kInvalid;
  }

  std::array<std::array<bool, kAscii>, kAscii> ascii_{};
  std::array<std::set<char32_t>, kAscii> others_;
};

}  // namespace

std::vector<Neighbours> find_free_cuts(const spec::Bpe& bpe, const Vocabulary& vocabulary) {
  // With the first, a part of a piece might be taken whole. With the second, an id may not spell
  // what it was merged from.
  if (bpe.ignore_merges || !vocabulary.ids_are_unique()) return {};
  std::vector<bool> is_merged(vocabulary.id_end());
  for (const spec::Merge& merge : bpe.merges) is_merged[merge.merged] = true;
  Predecessors predecessors;
  std::string bytes;
  for (TokenId id = 0; id < is_merged.size(); ++id) {
    if (!is_merged[id]) continue;
    bytes.clear();
    // A token that is not all of the alphabet never arises, so it does no harm to get it wrong.
    utf8::for_each(vocabulary.token(id), [&](char32_t c, std::string_view) {
      bytes += char(alphabet_byte(c).value_or(0));
    });
    predecessors.add_token(bytes);
  }
  std::vector<Neighbours> cuts;
  for (const unicode::Ranges& group : cut_groups())
    cuts.push_back({unicode::complement(predecessors.of(group)), group});
  return cuts;
}

}  // namespace tokmill
