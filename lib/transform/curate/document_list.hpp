#pragma once

#include "lib/dataset/document_scanner.hpp"
#include "lib/io/memory_budget.hpp"
#include "lib/sort/sorted_file.hpp"

namespace tokmill {

/// Calls `add` for each number and range in a line of a list, as docs/choosing.md describes them.
/// kPadding bytes follow the line. Throws an Error for anything else.
void parse_document_line(std::string_view line, const std::function<void(DocumentRange)>& add);

/// The numbers of some documents, however many.
class DocumentList {
  struct Run {
    uint64_t key;  ///< Its last document.
    uint64_t first;
  };

 public:
  /// For one thread.
  class Reader {
   public:
    explicit Reader(const DocumentList& list) : runs_(list.runs_) {}

    bool has(uint64_t document) {
      const Run* run = runs_.seek(document);
      return run != nullptr && run->first <= document;
    }

   private:
    SortedFile<Run>::Reader runs_;
  };

  /// Whether an argument is the list itself, and not the name of a file with one.
  static bool is_spelled_out(const std::string& argument);

  /// Throws an Error for a number that a dataset of so many documents lacks.
  DocumentList(const std::string& argument, uint64_t documents, const MemoryBudget& budget);

  /// For a manifest: how many it has, and a hash of them.
  Json describe() const;

 private:
  void add_run(DocumentRange range);

  SortedFile<Run> runs_;
  uint64_t count_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace tokmill
