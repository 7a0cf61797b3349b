#include "lib/encode/token_counts.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

Json TokenCounts::to_json() const {
  Json object = Json::Object{{"documents", documents},
                             {"sequences", sequences},
                             {"tokens", tokens},
                             {"special_tokens", special_tokens}};
  if (has_unknown_token) object.set("unknown_tokens", unknown_tokens);
  if (chat) {
    for (const auto& [name, member] : kChatCounts) object.set(name, (*chat).*member);
  }
  corpus.add_to(object);
  if (left_out) left_out->add_to(object);
  return object;
}

std::string describe_many_unknown(uint64_t unknown, uint64_t tokens) {
  constexpr double kSuspectPercent = 5;
  const double percent = tokens > 0 ? 100 * double(unknown) / double(tokens) : 0;
  if (percent < kSuspectPercent) return "";
  return fmt::format(
      "{:.0f}% of the tokens are the unknown token, and their text is lost; is this tokenizer made "
      "for such text?",
      percent);
}

}  // namespace tokmill
