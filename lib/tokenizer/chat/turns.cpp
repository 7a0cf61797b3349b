#include "lib/tokenizer/chat/turns.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::chat {
namespace {

using jinja::Speaker;

constexpr std::string_view kBlanks = " \t\r\n";

/// Of a control token such as <|end|> or [INST] at the front of the text, or 0.
size_t size_of_tag(std::string_view text) {
  constexpr size_t kLongestTag = 64;
  if (!text.starts_with('<') && !text.starts_with('[')) return 0;
  const size_t end =
      text.substr(0, kLongestTag).find_first_of(text[0] == '<' ? ">< \t\n" : "][ \t\n", 1);
  return end != text.npos && text[end] == (text[0] == '<' ? '>' : ']') ? end + 1 : 0;
}

/// A tag, a word or another byte.
std::string_view first_atom(std::string_view text) {
  const auto is_in_word = [](char c) {
    return uint8_t(c) >= 0x80 || std::isalnum(uint8_t(c)) != 0;
  };
  const auto word = size_t(std::ranges::find_if_not(text, is_in_word) - text.begin());
  return text.substr(0, std::max({size_of_tag(text), word, size_t{1}}));
}

/// How much of the prompt the text starts with, in whole atoms. A prompt may open a block, such as
/// <think>, that a finished turn lacks.
size_t match_prompt(std::string_view text, std::string_view prompt) {
  size_t size = 0;
  while (size < prompt.size()) {
    const std::string_view atom = first_atom(prompt.substr(size));
    if (!text.substr(size).starts_with(atom)) break;
    size += atom.size();
  }
  return size;
}

std::string_view without_last_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// What the template has written in each of the assistant's turns after the message, trimmed.
std::vector<std::string_view> find_closers(Rendered rendered) {
  std::vector<std::string_view> closers;
  jinja::Turn latest{};
  uint32_t data_end = 0;
  for (const auto& [end, origin] : rendered.stretches) {
    if (origin.source != jinja::Origin::kTemplate) data_end = end;
    if (origin.turn.speaker() != Speaker::kAssistant) continue;
    if (origin.turn != latest) closers.emplace_back();
    latest = origin.turn;
    closers.back() = trim(slice(rendered.text, {data_end, end}));
  }
  return closers;
}

/// Consecutive stretches of one turn.
struct Passage {
  jinja::Turn turn;
  Span whole;
  /// From the assistant's first own byte to its last, or empty at the end.
  Span said;
  uint32_t others_end = 0;  // Of the last bytes of any other message.
};

class TurnFinder {
 public:
  TurnFinder(const Conversation& conversation, Rendered rendered, const TurnFrames& frames)
      : conversation_(conversation), rendered_(rendered), frames_(frames) {}

  void find(std::vector<Span>& spans) {
    jinja::Turn latest{};  // Of the assistant.
    Speaker before = Speaker::kNobody;
    while (next_ < rendered_.stretches.size()) {
      const uint32_t frame_start = data_end_;
      const Passage passage = read_passage();
      const Speaker speaker = passage.turn.speaker();
      if (speaker == Speaker::kAssistant) {
        const bool goes_on = passage.turn == latest;
        const uint32_t begin =
            goes_on ? passage.whole.begin : find_start(passage, frame_start, before);
        if (passage.others_end > begin) refuse("puts another message within an assistant's turn");
        const uint32_t end = find_end(passage, begin);
        if (begin < end) spans.push_back({begin, end});
        latest = passage.turn;
      } else if (passage.said.size() > 0 && speaker != Speaker::kTool) {
        // A tool's turn may repeat the name by which it was called.
        refuse("puts an assistant's text outside its turn");
      }
      if (speaker != Speaker::kNobody) before = speaker;
    }
  }

 private:
  [[noreturn]] static void refuse(std::string_view cause) {
    throw Error(
        "the chat template {}, so the mask is not certain; use one with {{% generation %}} tags, "
        "or --train-on all",
        cause);
  }

  Passage read_passage() {
    const jinja::Turn turn = rendered_.stretches[next_].origin.turn;
    const uint32_t begin = rendered_.span_of(next_).begin;
    std::optional<Span> said;
    uint32_t others_end = 0;
    for (; next_ < rendered_.stretches.size() && rendered_.stretches[next_].origin.turn == turn;
         ++next_) {
      const Span span = rendered_.span_of(next_);
      const Speaker author = conversation_.speaker_of(rendered_.stretches[next_].origin.source);
      if (author == Speaker::kNobody) continue;
      data_end_ = span.end;
      if (author == Speaker::kAssistant) {
        said = {said.value_or(span).begin, span.end};
      } else {
        others_end = span.end;
      }
    }
    const uint32_t end = rendered_.span_of(next_ - 1).end;
    return {turn, {begin, end}, said.value_or(Span{end, end}), others_end};
  }

  /// The prompt may begin in the turn before, or after what ends that. The best match counts.
  uint32_t find_start(const Passage& passage, uint32_t frame_start, Speaker before) const {
    const uint32_t begin = passage.whole.begin;
    Span best = find_prompt(frames_.after_other, passage, frame_start);
    if (before == Speaker::kTool) {
      const Span other = find_prompt(frames_.after_tool, passage, frame_start);
      if (other.size() > best.size()) best = other;
    }
    const bool has_prompt = before == Speaker::kOther && !trim(frames_.after_other).empty();
    const bool has_lead = passage.said.size() > 0 &&
                          !trim(slice(rendered_.text, {begin, passage.said.begin})).empty();
    if (has_prompt && has_lead && best.size() == 0)
      refuse("starts an assistant's turn without its generation prompt");
    return std::max(begin, best.end);
  }

  /// The longest start of the prompt before the assistant's own bytes. It is empty if there is
  /// none.
  Span find_prompt(std::string_view prompt, const Passage& passage, uint32_t frame_start) const {
    prompt.remove_prefix(std::min(prompt.find_first_not_of(kBlanks), prompt.size()));
    if (prompt.empty()) return {};
    const uint32_t begin = passage.whole.begin;
    const size_t earliest =
        std::max<size_t>(frame_start, begin - std::min<size_t>(begin, prompt.size()));
    const std::string_view frame = rendered_.text.substr(0, passage.said.begin);
    Span best{};
    for (size_t at = frame.find(prompt[0], earliest); at != frame.npos;
         at = frame.find(prompt[0], at + 1)) {
      // A message may itself begin with what the prompt ends with.
      if (slice(rendered_.text, {uint32_t(at), passage.whole.end}).starts_with(prompt))
        return {uint32_t(at), uint32_t(at + prompt.size())};
      const size_t size = match_prompt(frame.substr(at), prompt);
      const bool is_one_plain_atom = size <= first_atom(prompt).size() && size_of_tag(prompt) == 0;
      const bool may_be_chance = is_one_plain_atom && at > begin;
      if (!may_be_chance && size > best.size()) best = {uint32_t(at), uint32_t(at + size)};
    }
    return best;
  }

  uint32_t find_end(const Passage& passage, uint32_t begin) const {
    const uint32_t end = passage.whole.end;
    const bool is_interrupted = next_ < rendered_.stretches.size() &&
                                rendered_.stretches[next_].origin.turn.is_nested() &&
                                !passage.turn.is_nested();
    if (frames_.ending->is_open || is_interrupted) return end + size_of_next_tag();
    const uint32_t from = std::max(begin, passage.said.size() > 0 ? passage.said.end : begin);
    std::string_view closer = without_last_blanks(slice(rendered_.text, {from, end}));
    const std::string& opener = frames_.ending->next_opener;
    if (closer.ends_with(opener)) closer.remove_suffix(opener.size());
    return from + uint32_t(without_last_blanks(closer).size());
  }

  /// With any whitespace before it. 0 if the template does not go on with a tag.
  uint32_t size_of_next_tag() const {
    constexpr size_t kMostStretches = 4;  // Whitespace may lie in other turns than the tag.
    const size_t limit = std::min(rendered_.stretches.size(), next_ + kMostStretches);
    size_t end = next_;
    while (end < limit && rendered_.stretches[end].origin.source == jinja::Origin::kTemplate) ++end;
    if (end == next_) return 0;
    const std::string_view rest =
        slice(rendered_.text, {rendered_.span_of(next_).begin, rendered_.span_of(end - 1).end});
    const size_t blanks = std::min(rest.find_first_not_of(kBlanks), rest.size());
    const size_t tag = size_of_tag(rest.substr(blanks));
    return uint32_t(tag > 0 ? blanks + tag : 0);
  }

  const Conversation& conversation_;
  Rendered rendered_;
  const TurnFrames& frames_;
  size_t next_ = 0;        // Among the stretches.
  uint32_t data_end_ = 0;  // Of the last bytes of any message.
};

}  // namespace

void find_trained(const Conversation& conversation, Rendered rendered, const TurnFrames& frames,
                  std::vector<Span>& spans) {
  TurnFinder(conversation, rendered, frames).find(spans);
}

uint32_t find_last_turn(Rendered rendered, std::span<const Span> spans) {
  const auto stretches = rendered.stretches;
  const auto last = std::ranges::find_if(stretches, [&](const jinja::Stretch& stretch) {
    return !spans.empty() && stretch.end > spans.back().begin;
  });
  if (last == stretches.end() || last->origin.turn == jinja::Turn{})
    return spans.empty() ? 0 : spans.back().begin;
  const auto first =
      std::ranges::find(stretches, last->origin.turn,
                        [](const jinja::Stretch& stretch) { return stretch.origin.turn; });
  return rendered.span_of(size_t(first - stretches.begin())).begin;
}

uint32_t find_end_of_turns(Rendered rendered) {
  uint32_t end = 0;
  for (const auto& [stretch_end, origin] : rendered.stretches) {
    if (origin != jinja::Origin{}) end = stretch_end;
  }
  return end;
}

uint32_t find_end_of_data(Rendered rendered) {
  uint32_t end = 0;
  for (const auto& [stretch_end, origin] : rendered.stretches) {
    if (origin.source != jinja::Origin::kTemplate) end = stretch_end;
  }
  return end;
}

TurnEnding learn_ending(Rendered trial, std::string_view eos_token) {
  const std::vector<std::string_view> closers = find_closers(trial);
  TurnEnding ending{.is_open = closers.empty() || closers.front().empty(),
                    .is_last_open = trim(trial.text.substr(find_end_of_data(trial))).empty()};
  if (ending.is_open) return ending;
  const std::string_view first = closers.front();
  for (const std::string_view end_token : {eos_token, closers.back()}) {
    const size_t at = end_token.empty() ? first.npos : first.find(end_token);
    if (at == first.npos) continue;
    ending.next_opener = trim(first.substr(at + end_token.size()));
    break;
  }
  return ending;
}

}  // namespace tokmill::chat
