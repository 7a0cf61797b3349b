#include "lib/learn/text_output.hpp"

#include "formats/base/error.hpp"
#include "lib/pipeline/outputs.hpp"

namespace tokmill {

TextOutput::TextOutput(const std::string& path, std::vector<Input>& inputs, Print print)
    : print_(std::move(print)) {
  if (path == "-") return;
  if (path.ends_with('/') || path.starts_with("/dev/std") || path.starts_with("/dev/fd/"))
    throw UsageError("{} cannot be an output; name a file, or - for the standard output", path);
  keep_outputs_apart(path, {{"", std::string(ErrorLog::kSuffix)}}, false, inputs);
  publisher_.emplace(real_file_system(), path);
  file_ = &publisher_->create("", Publisher::Role::kIndex);
  errors_.emplace(*publisher_);
}

void TextOutput::flush() {
  if (file_ != nullptr) {
    file_->write_at(size_, text_);
  } else {
    print_(text_);
  }
  size_ += text_.size();
  text_.clear();
}

void TextOutput::publish() {
  flush();
  if (!publisher_) return;
  errors_->finish();
  publisher_->publish();
}

}  // namespace tokmill
