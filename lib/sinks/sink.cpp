#include "lib/sinks/sink.hpp"

namespace tokmill {

SinkFolder::Writer::Writer(SinkFolder& folder, std::string suffix, Publisher::Role role)
    : folder_(folder), suffix_(std::move(suffix)) {
  const std::lock_guard lock(folder.mutex_);
  file_ = &folder.publisher_.create(suffix_, role);
}

void SinkFolder::Writer::append(std::string_view bytes) {
  if (bytes.empty()) return;
  file_->write_at(written_.size, bytes);
  written_.append(bytes);
}

void SinkFolder::Writer::close() {
  file_->sync();  // So that closing it has nothing to wait for, while it holds the lock.
  const std::lock_guard lock(folder_.mutex_);
  folder_.publisher_.close_file(*file_);
  folder_.closed_.push_back({suffix_, written_.size, written_.crc32});
}

void SinkFolder::add_file(std::string suffix, std::string_view text, Publisher::Role role) {
  Writer file(*this, std::move(suffix), role);
  file.append(text);
  file.close();
}

std::vector<Manifest::Output> SinkFolder::list() const {
  std::vector<Manifest::Output> sorted = closed_;
  std::ranges::sort(sorted, {}, [](const Manifest::Output& file) {
    return std::pair(file.suffix.size(), file.suffix);
  });
  return sorted;
}

}  // namespace tokmill
