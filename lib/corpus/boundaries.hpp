#pragma once

#include <optional>
#include <string_view>

#include "lib/corpus/options.hpp"

namespace tokmill {

/// Finds where a job lets a document be cut in two. Each worker has its own.
class Cutter {
 public:
  virtual ~Cutter() = default;

  /// Such a place early in [from, to), the same each time. `text` may be any bytes, and reaches
  /// context() bytes beyond that range each way, or to its real end.
  virtual std::optional<size_t> find(std::string_view text, size_t from, size_t to) = 0;
  virtual size_t context() const = 0;
};

struct Boundary {
  size_t at;
  bool inside_document = false;
};

/// The first CR in [from, to) that ends a line of JSONL, or npos. That is one with text on both
/// sides, which could not be a blank within a record. It looks no more than Boundaries::context()
/// bytes each way, and never across another end of a line.
size_t find_jsonl_return(std::string_view text, size_t from, size_t to);

/// Whether the starts of records can be told from the bytes around them.
inline bool has_boundaries(const InputOptions& options, InputFormat format) {
  return format == InputFormat::kJsonl ||
         (format == InputFormat::kText && options.unit != DocumentUnit::kFile);
}

/// Finds where one chunk may end and the next begin, from the nearby bytes alone, so that workers
/// agree on it without talking.
class Boundaries {
 public:
  /// Without a `cutter`, documents stay whole.
  Boundaries(const InputOptions& options, InputFormat format, Cutter* cutter);

  /// The first start of a record in [from, to), or else a cut there. `text` is as for
  /// Cutter::find(), with this context(), and `from` is not 0.
  std::optional<Boundary> find(std::string_view text, size_t from, size_t to) const;
  size_t context() const;

 private:
  std::optional<size_t> record_start(std::string_view text, size_t from, size_t to) const;
  bool has_text_on_both_sides(std::string_view text, size_t at) const;

  bool is_jsonl_;
  DocumentUnit unit_;
  std::string_view separator_;
  Cutter* cutter_;
};

}  // namespace tokmill
