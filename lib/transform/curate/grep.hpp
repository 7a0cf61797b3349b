#pragma once

#include "formats/dataset/origins.hpp"
#include "lib/io/run_options.hpp"
#include "lib/transform/dataset_tokenizer.hpp"

namespace tokmill {

struct GrepOptions {
  std::string prefix;
  std::string text;
  Decoding decoding;
};

/// The first place in a document that has the text.
struct GrepHit {
  uint64_t document;
  Origin origin;            ///< Blank for a packed row.
  std::string_view before;  ///< A little of the text on its line, like `after`.
  std::string_view found;
  std::string_view after;
};

struct GrepOutput {
  /// Appends what is to be printed. It is called on many threads.
  std::function<void(const GrepHit&, std::string&)> spell;
  /// Gets that in the order of the documents, one call at a time.
  std::function<void(std::string_view)> print;
};

/// Returns how many documents hold the text.
uint64_t grep(const GrepOptions& options, const GrepOutput& output, const RunOptions& run);

}  // namespace tokmill
