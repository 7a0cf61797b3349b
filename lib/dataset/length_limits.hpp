#pragma once

#include <cstdint>

#include "formats/base/error.hpp"
#include "formats/base/json.hpp"

namespace tokmill {

/// The documents that LengthLimits have left out.
struct LengthCounts {
  uint64_t short_documents = 0;
  uint64_t long_documents = 0;

  void add(LengthCounts more) {
    short_documents += more.short_documents;
    long_documents += more.long_documents;
  }
  void add_to(Json& object) const {
    object.set("short_documents", short_documents);
    object.set("long_documents", long_documents);
  }
  static LengthCounts from_json(const Json& object) {
    return {object["short_documents"].count_or(0), object["long_documents"].count_or(0)};
  }
};

/// --min-tokens and --max-tokens.
struct LengthLimits {
  static constexpr uint64_t kNone = INT64_MAX;

  uint64_t least = 0;
  uint64_t most = kNone;

  bool is_set() const { return least > 0 || most < kNone; }
  bool allow(uint64_t ids) const { return ids >= least && ids <= most; }
  /// Of one document.
  LengthCounts count(uint64_t ids) const { return {ids<least, ids> most}; }

  void check() const {
    if (least > most) throw UsageError("--min-tokens is more than --max-tokens");
  }
  void describe(Json& settings) const {
    if (least > 0) settings.set("min_tokens", least);
    if (most < kNone) settings.set("max_tokens", most);
  }
};

}  // namespace tokmill
