#pragma once

#include "lib/tokenizer/chat/jinja/builtins.hpp"

/// Jinja's filters that go over the items of a value.
namespace tokmill::jinja::list_filters {

Value list(const Call& call);
Value first(const Call& call);
Value last(const Call& call);
Value reverse(const Call& call);
Value items(const Call& call);
Value join(const Call& call);
Value sum(const Call& call);
Value map(const Call& call);
Value select(const Call& call);
Value reject(const Call& call);
Value selectattr(const Call& call);
Value rejectattr(const Call& call);
Value sort(const Call& call);
Value dictsort(const Call& call);
Value unique(const Call& call);
Value min(const Call& call);
Value max(const Call& call);

}  // namespace tokmill::jinja::list_filters
