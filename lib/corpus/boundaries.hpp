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

/// Finds where one shard may end and the next begin, from the nearby bytes alone, so that workers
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

  DocumentUnit unit_;
  std::string_view separator_;
  Cutter* cutter_;
};

}  // namespace tokmill
