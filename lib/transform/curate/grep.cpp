#include "lib/transform/curate/grep.hpp"

#include <cstring>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/plain_encoder.hpp"
#include "lib/transform/curate/document_text.hpp"
#include "lib/transform/curate/removed_list.hpp"

namespace tokmill {
namespace {

constexpr size_t kShownAround = 40;  // In bytes.

/// The text itself, and what is left of it after a tokenizer that changes case, accents or spacing.
std::vector<std::string> forms_of(const std::string& text, const Tokenizer& tokenizer,
                                  const RunOptions& run) {
  Buffer<TokenId> ids;
  try {
    PlainEncoder(tokenizer, SpecialTokens::kMatch)
        .encode(view(Buffer<char>(text)), Start::kDocument, ids);
  } catch (const Error&) {
    return {text};  // Within other text it may still have ids.
  }
  if (std::ranges::count(ids, tokenizer.unknown_id()) > 0) {
    run.warn("the tokenizer has no tokens for some of this text, which so may not be found");
    return {text};
  }
  std::string decoded;
  tokenizer.decode(ids, decoded);
  const std::string_view core = trim(decoded);
  if (core == trim(text) || core.empty()) return {text};
  const auto blank_for = [](char end) { return trim({&end, 1}).empty() ? " " : ""; };
  const std::string changed =
      fmt::format("{}{}{}", blank_for(text.front()), core, blank_for(text.back()));
  run.note("the tokenizer turns the text into " + quote(changed) + ", which counts too");
  return {text, changed};
}

/// For one thread.
class TextFinder {
 public:
  TextFinder(const DatasetText& text, std::span<const std::string> forms)
      : reader_(text), forms_(forms) {
    for (const std::string& form : forms) carried_ = std::max(carried_, form.size() + kShownAround);
  }

  /// It is valid until the next call.
  std::optional<GrepHit> find(const DocumentBlock& block, size_t index) {
    std::optional<GrepHit> hit;
    held_.clear();
    size_t searched = 0;
    reader_.read(0, block, index, [&](std::string_view piece, bool is_last) {
      if (searched > 0) held_.erase(0, held_.size() - carried_);
      held_ += piece;
      searched = is_last || held_.size() >= 2 * carried_ ? held_.size() : 0;
      if (searched > 0) hit = search();
      if (hit) return false;
      if (is_last) {
        held_.clear();
        searched = 0;
      }
      return true;
    });
    if (!hit) return hit;
    hit->document = block.first_number() + index;
    if (!block.find(kBoundariesLayer)) hit->origin = first_origin(block, index, window_);
    return hit;
  }

 private:
  std::optional<GrepHit> search() const {
    const std::string_view text = held_;
    for (const std::string& form : forms_) {
      const void* found = memmem(text.data(), text.size(), form.data(), form.size());
      if (found == nullptr) continue;
      const auto at = size_t(static_cast<const char*>(found) - text.data());
      std::string_view before = text.substr(0, at).substr(at - std::min(at, kShownAround));
      before.remove_prefix(before.find_last_of("\r\n") + 1);
      while (!before.empty() && utf8::is_continuation(before[0])) before.remove_prefix(1);
      std::string_view after = text.substr(at + form.size());
      if (after.size() > kShownAround)
        after = after.substr(0, utf8::previous(after, kShownAround + 1));
      return GrepHit{
          .before = before, .found = form, .after = after.substr(0, after.find_first_of("\r\n"))};
    }
    return std::nullopt;
  }

  TextReader reader_;
  std::span<const std::string> forms_;
  size_t carried_ = 0;  // From one piece to the next.
  std::string held_;
  DatasetReader::Window window_;
};

}  // namespace

uint64_t grep(const GrepOptions& options, const GrepOutput& output, const RunOptions& run) {
  if (options.text.empty() || utf8::find_invalid(options.text) != std::string::npos)
    throw UsageError("the text must be valid UTF-8, and not empty");
  const StoredDataset source = open_source(options.prefix, true);
  const DatasetText text(options.decoding, {&source, 1}, run);
  const std::vector<std::string> forms = forms_of(options.text, text.tokenizer(), run);
  std::vector<Layer> layers = layers_for_text(source);
  if (source.has(kOriginsLayer)) layers.push_back(kOriginsLayer);

  uint64_t found = 0;
  OpenSource(source, layers).scan(run, [&](Seat& seat) {
    return [&, finder = std::make_shared<TextFinder>(text, forms)](const DocumentBlock& block) {
      std::string printed;
      uint64_t hits = 0;
      for (size_t i = 0; i < block.size(); ++i) {
        const std::optional<GrepHit> hit = finder->find(block, i);
        if (hit) output.spell(*hit, printed);
        hits += hit.has_value();
      }
      if (hits == 0) return;
      seat.wait();
      found += hits;
      output.print(printed);
    };
  });
  return found;
}

}  // namespace tokmill
