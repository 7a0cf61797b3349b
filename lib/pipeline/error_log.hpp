#pragma once

#include <string_view>

#include "formats/base/json.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/io/publisher.hpp"
#include "lib/io/spilled_array.hpp"

namespace tokmill {

/// PREFIX.errors.jsonl: a line for each record that was skipped or repaired.
class ErrorLog {
 public:
  static constexpr std::string_view kSuffix = Manifest::kErrorsSuffix;

  explicit ErrorLog(Publisher& publisher)
      : publisher_(publisher),
        file_(publisher.open(kSuffix, Publisher::Role::kData)),
        text_(file_, 0) {}

  void add(const Json& entry) { text_.append(entry.dump() + '\n'); }
  /// Of another such log.
  void add_lines(std::string_view lines) { text_.append(lines); }

  Json save() { return text_.save().to_json(); }
  void restore(const Json& state) { text_.restore(Checksum::from_json(state)); }

  /// An empty log is not published, and takes an earlier run's away.
  void finish() {
    if (text_.size() == 0) return publisher_.drop(kSuffix);
    text_.flush();
    file_.truncate(text_.size());
  }

 private:
  Publisher& publisher_;
  OutputFile& file_;
  SpilledArray<char> text_;
};

}  // namespace tokmill
