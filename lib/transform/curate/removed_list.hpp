#pragma once

#include "formats/dataset/origins.hpp"
#include "lib/io/spilled_array.hpp"
#include "lib/transform/plan.hpp"

namespace tokmill {

/// PREFIX.removed.jsonl: a line for each document that a plan leaves out.
class RemovedList {
 public:
  /// It takes the plan's remarks, and is named in the output's step.
  RemovedList(NewDataset& output, Plan& plan);

  void finish() { text_.flush(); }

  /// Appends a line to the remarks. `match` is the members of an object.
  static void add(const Plan::Document& document, std::string_view reason, std::string_view match,
                  std::string& remarks);

  /// The members of a line that tell which document it is about.
  static void append_document(std::string& line, const std::string& prefix, uint64_t number);
  /// Those that tell where a text came from, each with a comma in front. None if that is not known.
  static void append_origin(std::string& line, const Origin& origin);

 private:
  SpilledArray<char> text_;
};

/// That of a document, or of the first one in a packed row. It may live in the window.
Origin first_origin(const DocumentBlock& block, size_t index, DatasetReader::Window& window);

}  // namespace tokmill
