#include "formats/base/python_text.hpp"
#include "lib/tokenizer/chat/jinja/text_methods.hpp"
#include "lib/unicode/lowercase.hpp"

namespace tokmill::jinja::text_methods {
namespace {

using unicode::Case;

/// `case_after(character before)` says what each character becomes. The first follows nothing.
template <typename CaseAfter>
Value recase(const Call& call, CaseAfter case_after) {
  call.bind();
  const std::string_view whole = call.self.text();
  call.space.spend(whole.size());
  const size_t start = call.space.position();
  std::optional<char32_t> before;
  for_each_stretch(call.self, [&](std::string_view bytes, Origin origin) {
    utf8::for_each(bytes, [&](char32_t code, std::string_view character) {
      const auto at = size_t(character.data() - whole.data());
      call.space.write(unicode::in_case(case_after(before), whole, at), origin);
      before = code;
    });
  });
  Value text = call.space.take(start);
  text.is_markup = call.self.is_markup;
  return text;
}

}  // namespace

Value lower(const Call& call) {
  return recase(call, [](std::optional<char32_t>) { return Case::kLower; });
}

Value upper(const Call& call) {
  return recase(call, [](std::optional<char32_t>) { return Case::kUpper; });
}

Value capitalize(const Call& call) {
  return recase(
      call, [](std::optional<char32_t> before) { return before ? Case::kLower : Case::kTitle; });
}

Value title(const Call& call) {
  return recase(call, [](std::optional<char32_t> before) {
    return before && unicode::is_cased(*before) ? Case::kLower : Case::kTitle;
  });
}

Value title_words(const Call& call) {
  Value text = recase(call, [](std::optional<char32_t> before) {
    constexpr std::u32string_view kOpeners = U"-({[<";
    const bool starts_word =
        !before || python::is_space(*before) || kOpeners.find(*before) != kOpeners.npos;
    return starts_word ? Case::kUpper : Case::kLower;
  });
  text.is_markup = false;
  return text;
}

}  // namespace tokmill::jinja::text_methods
