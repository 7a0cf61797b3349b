#pragma once

#include "lib/tokenizer/chat/jinja/builtins.hpp"

/// The methods of Python's strings, which several filters share.
namespace tokmill::jinja {

/// Where `wanted` first is, or npos. It takes linear time.
size_t search(Workspace& space, std::string_view text, std::string_view wanted);

namespace text_methods {

Value strip(const Call& call);
Value lstrip(const Call& call);
Value rstrip(const Call& call);
Value split(const Call& call);
Value rsplit(const Call& call);
Value splitlines(const Call& call);
Value partition(const Call& call);
Value rpartition(const Call& call);
Value startswith(const Call& call);
Value endswith(const Call& call);
Value removeprefix(const Call& call);
Value removesuffix(const Call& call);
Value find(const Call& call);
Value rfind(const Call& call);
Value index(const Call& call);
Value count(const Call& call);
Value replace(const Call& call);
Value join(const Call& call);

Value lower(const Call& call);
Value upper(const Call& call);
Value capitalize(const Call& call);
Value title(const Call& call);
/// Jinja's filter of that name, which has other words than the method.
Value title_words(const Call& call);
Value isspace(const Call& call);

}  // namespace text_methods
}  // namespace tokmill::jinja
