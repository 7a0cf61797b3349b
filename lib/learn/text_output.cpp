#include "lib/learn/text_output.hpp"

#include "formats/base/error.hpp"
#include "lib/corpus/sparing.hpp"
#include "lib/dataset/outputs.hpp"

namespace tokmill {

TextOutput::TextOutput(const std::string& path, std::vector<Input>& inputs,
                       const std::vector<std::string>& also_read, Print print,
                       const RunOptions& run)
    : print_(std::move(print)) {
  if (path == "-") return;
  if (path.ends_with('/') || path.starts_with("/dev/std") || path.starts_with("/dev/fd/"))
    throw UsageError("{} cannot be an output; name a file, or - for the standard output", path);
  leave_out_own_files(path, {{"", std::string(ErrorLog::kSuffix)}}, false, inputs);
  const auto guard = [&inputs, others = sparing_also({}, also_read)](const std::string& output) {
    refuse_to_overwrite(inputs, output);  // A second output may yet shorten the list.
    others(output);
  };
  publisher_.emplace(path, Publisher::Options{guard}, run);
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

bool TextOutput::repeats_earlier() {
  flush();
  return Checksum::of(File(publisher_->prefix())) == Checksum::of(*file_, 0, size_);
}

void TextOutput::publish_together(std::initializer_list<TextOutput*> outputs,
                                  const CorpusCounts& counts, bool force) {
  std::vector<Publisher*> publishers;
  for (TextOutput* output : outputs) {
    output->flush();
    if (!output->publisher_) continue;
    if (!counts.has_documents && !force) refuse_to_empty_file(output->publisher_->prefix());
    output->errors_->finish();
    publishers.push_back(&*output->publisher_);
  }
  Publisher::publish_together(publishers);
}

}  // namespace tokmill
