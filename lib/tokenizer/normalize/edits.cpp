// Strip, Prepend and Replace.

#include "formats/base/utf8.hpp"
#include "lib/tokenizer/match/matcher.hpp"
#include "lib/tokenizer/normalize/steps.hpp"
#include "lib/unicode/sets.hpp"

namespace tokmill {
namespace {

class StripStep final : public NormalizerStep {
 public:
  explicit StripStep(spec::Strip sides) : sides_(sides) {}

  Text apply(Text text, Start start, TextBuffer& /*room*/) const override {
    Span kept{0, uint32_t(text.bytes.size())};
    while (sides_.left && start != Start::kContinued && kept.size() > 0) {
      const auto [code, size] = utf8::decode(&text.bytes[kept.begin]);
      if (!unicode::whitespace().contains(code)) break;
      kept.begin += size;
    }
    while (sides_.right && kept.size() > 0 &&
           unicode::whitespace().contains(utf8::last(slice(text.bytes, kept)))) {
      kept.end = uint32_t(utf8::previous(text.bytes, kept.end));
    }
    return text.part(kept);
  }

  /// A left side that ends in other than whitespace stops the stripping from both ends.
  bool carry(Seam seam, std::vector<Seam>& out) const override {
    out.push_back(seam);
    return !unicode::whitespace().contains(seam.left);
  }

 private:
  spec::Strip sides_;
};

class PrependStep final : public NormalizerStep {
 public:
  explicit PrependStep(std::string prefix) : prefix_(std::move(prefix)) {}

  Text apply(Text text, Start start, TextBuffer& room) const override {
    if (start == Start::kContinued) return text;
    Rewriter out(text, room);
    out.prepend(prefix_);
    out.keep(text.bytes);
    return out.text();
  }

  bool carry(Seam seam, std::vector<Seam>& out) const override {
    out.push_back(seam);
    return true;
  }

 private:
  std::string prefix_;
};

class ReplaceStep final : public NormalizerStep {
 public:
  explicit ReplaceStep(const spec::Replace& replace)
      : matcher_(make_matcher(replace.pattern)), content_(replace.content) {}

  Text apply(Text text, Start /*start*/, TextBuffer& room) const override {
    Rewriter out(text, room);
    uint32_t done = 0;
    matcher_->for_each(text.bytes, [&](Span match) {
      out.keep(slice(text.bytes, {done, match.begin}));
      out.seek(done = match.end);
      out.insert(content_);
    });
    out.keep(text.bytes.substr(done));
    return out.text();
  }

  bool carry(Seam seam, std::vector<Seam>& out) const override {
    const bool left = matcher_->may_involve(seam.left);
    const bool right = matcher_->may_involve(seam.right);
    if ((left || right) && content_.empty()) return false;
    const Seam replaced{left ? utf8::last(content_) : seam.left,
                        right ? utf8::first(content_) : seam.right};
    out.push_back(replaced);
    if (matcher_->matches_characters()) return true;
    // A longer match cannot span the seam, but may or may not start at it.
    if (right) out.push_back(seam);
    return !left;
  }

  bool backtracks() const override { return matcher_->engine() == Engine::kOniguruma; }

 private:
  std::unique_ptr<Matcher> matcher_;
  std::string content_;
};

}  // namespace

std::unique_ptr<NormalizerStep> make_step(const spec::Strip& strip) {
  return std::make_unique<StripStep>(strip);
}

std::unique_ptr<NormalizerStep> make_step(const spec::Prepend& prepend) {
  return std::make_unique<PrependStep>(prepend.text);
}

std::unique_ptr<NormalizerStep> make_step(const spec::Replace& replace) {
  return std::make_unique<ReplaceStep>(replace);
}

}  // namespace tokmill
