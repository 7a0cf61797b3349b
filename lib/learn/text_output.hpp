#pragma once

#include <functional>
#include <optional>
#include <string>

#include "lib/corpus/inputs.hpp"
#include "lib/pipeline/error_log.hpp"
#include "lib/pipeline/position.hpp"

namespace tokmill {

using Print = std::function<void(std::string_view)>;

/// A text file that appears whole or not at all, with the list of bad records beside it. For the
/// path "-", the text is printed as it comes.
class TextOutput {
 public:
  /// Leaves its own temporaries out of the `inputs`, and refuses to write over any other, or over
  /// the paths that the job has `also_read`. The inputs must outlive it.
  TextOutput(const std::string& path, std::vector<Input>& inputs,
             const std::vector<std::string>& also_read, Print print, const RunOptions& run);

  ErrorLog* errors() { return errors_ ? &*errors_ : nullptr; }

  /// The end of the text, to append whole lines to.
  std::string& text() {
    if (text_.size() >= size_t{256} << 10) flush();
    return text_;
  }
  /// Whether the file that it is about to replace holds the same text.
  bool repeats_earlier();

  /// Unless `force` is set, throws an Error if a file would give way to the result of no document.
  void publish(const CorpusCounts& counts, bool force) { publish_together({this}, counts, force); }
  static void publish_together(std::initializer_list<TextOutput*> outputs,
                               const CorpusCounts& counts, bool force);

 private:
  void flush();

  Print print_;
  std::optional<Publisher> publisher_;
  std::optional<ErrorLog> errors_;
  OutputFile* file_ = nullptr;
  uint64_t size_ = 0;
  std::string text_;
};

}  // namespace tokmill
