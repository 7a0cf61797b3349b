#pragma once

#include <functional>
#include <optional>
#include <string>

#include "lib/corpus/inputs.hpp"
#include "lib/pipeline/error_log.hpp"

namespace tokmill {

using Print = std::function<void(std::string_view)>;

/// A text file that appears whole or not at all, with the list of bad records beside it. For the
/// path "-", the text is printed as it comes.
class TextOutput {
 public:
  /// Refuses to write over one of the `inputs`.
  TextOutput(const std::string& path, std::vector<Input>& inputs, Print print);

  ErrorLog* errors() { return errors_ ? &*errors_ : nullptr; }

  /// The end of the text, to append whole lines to.
  std::string& text() {
    if (text_.size() >= size_t{256} << 10) flush();
    return text_;
  }
  void publish();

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
