// The steps that change each character on its own.

#include <functional>

#include <array>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/tokenizer/normalize/steps.hpp"
#include "lib/unicode/lowercase.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {
namespace {

using unicode::Ranges;
using unicode::Set;

class CharMapStep final : public NormalizerStep {
 public:
  using Map = std::function<std::string(char32_t)>;

  /// `map` gives the replacement of each character in `changed`.
  CharMapStep(Set changed, Map map) : changed_(std::move(changed)), map_(std::move(map)) {
    for (char32_t c = 0; c < 0x80; ++c) {
      const std::string mapped = image(c);
      ascii_[c] = mapped.size() == 1 ? uint8_t(mapped[0]) : kNoByte;
    }
    std::fill(ascii_.begin() + 0x80, ascii_.end(), kNoByte);
  }

  Text apply(Text text, Start /*start*/, TextBuffer& room) const override {
    // Most words are ASCII, which most maps change byte for byte.
    uint8_t all = 0;
    uint8_t changes = 0;
    room.bytes.resize(text.bytes.size());
    char* to = room.bytes.data();
    for (size_t i = 0; i < text.bytes.size() && all < kNoByte; ++i) {
      const uint8_t mapped = ascii_[uint8_t(text.bytes[i])];
      all |= mapped;
      changes |= uint8_t(mapped ^ text.bytes[i]);
      to[i] = char(mapped);
    }
    if (all < kNoByte && changes == 0) return text;
    if (all < kNoByte && text.origins == nullptr) return {view(room.bytes)};

    std::optional<Rewriter> out;
    size_t done = 0;
    utf8::for_each(text.bytes, [&](char32_t c, std::string_view bytes) {
      if (!changed_.contains(c)) return;
      if (!out) out.emplace(text, room);
      const auto at = size_t(bytes.data() - text.bytes.data());
      out->keep(text.bytes.substr(done, at - done));
      out->replace(1, map_(c));
      done = at + bytes.size();
    });
    if (!out) return text;
    out->keep(text.bytes.substr(done));
    return out->text();
  }

  bool carry(Seam seam, std::vector<Seam>& out) const override {
    const std::string left = image(seam.left);
    const std::string right = image(seam.right);
    if (left.empty() || right.empty()) return false;
    out.push_back({utf8::last(left), utf8::first(right)});
    return true;
  }

  bool starts_afresh_at(char32_t /*c*/) const override { return true; }

 private:
  std::string image(char32_t c) const {
    return changed_.contains(c) ? map_(c) : std::string(utf8::Encoded(c).view());
  }

  static constexpr uint8_t kNoByte = 0x80;

  Set changed_;
  Map map_;
  std::array<uint8_t, 256> ascii_{};
};

std::unique_ptr<NormalizerStep> drop_or_blank(const Ranges& dropped, const Ranges& blanked = {}) {
  return std::make_unique<CharMapStep>(
      Set(unicode::unite(dropped, blanked)),
      [gone = Set(dropped)](char32_t c) { return gone.contains(c) ? "" : " "; });
}

std::unique_ptr<NormalizerStep> lowercase() {
  return std::make_unique<CharMapStep>(unicode::lowercase_mapping().keys(), [](char32_t c) {
    return unicode::lowercase(utf8::Encoded(c).view());
  });
}

}  // namespace

std::unique_ptr<NormalizerStep> make_step(spec::CharMap map) {
  switch (map) {
    case spec::CharMap::kLowercase: return lowercase();
    case spec::CharMap::kStripAccents: return drop_or_blank(unicode::ranges("accent"));
    case spec::CharMap::kBertAccents: return drop_or_blank(unicode::ranges("bert accent"));
    case spec::CharMap::kBertClean:
      return drop_or_blank(
          unicode::ranges("bert control"),
          unicode::intersect(unicode::ranges("\\s"), unicode::complement({{' ', ' '}})));
    case spec::CharMap::kNmt:
      return drop_or_blank(
          {{1, 8}, {0xB, 0xB}, {0xE, 0x1F}, {0x7F, 0x7F}, {0x8F, 0x8F}, {0x9F, 0x9F}},
          {{9, 0xA},
           {0xC, 0xD},
           {0x1680, 0x1680},
           {0x200B, 0x200F},
           {0x2028, 0x2029},
           {0x2581, 0x2581},
           {0xFEFF, 0xFEFF},
           {0xFFFD, 0xFFFD}});
    case spec::CharMap::kBertChinese:
      return std::make_unique<CharMapStep>(Set(unicode::ranges("bert chinese")), [](char32_t c) {
        return std::string(" ").append(utf8::Encoded(c).view()) + ' ';
      });
    case spec::CharMap::kByteAlphabet: break;
  }
  return std::make_unique<CharMapStep>(Set(unicode::complement({{'!', '~'}})), [](char32_t c) {
    std::string spelled;
    append_in_alphabet(spelled, utf8::Encoded(c).view());
    return spelled;
  });
}

}  // namespace tokmill
