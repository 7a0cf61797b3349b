#include "formats/tokenizer/table_store.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

TableStore TableStore::recording() {
  TableStore store;
  store.mode_ = Mode::kRecording;
  return store;
}

TableStore TableStore::replaying(Frozen<char> image) {
  assert(reinterpret_cast<uintptr_t>(image.data()) % kAlignment == 0);
  TableStore store;
  store.mode_ = Mode::kReplaying;
  store.image_ = std::move(image);
  return store;
}

void TableStore::write(const std::string& text) {
  write(text.size());
  recorded_.append(text);
}

void TableStore::read(std::string& text) {
  const size_t size = read_count();
  text.assign(take(size, 1), size);
}

size_t TableStore::read_count() {
  const size_t count = read_size();
  require(count, 1);
  return count;
}

const char* TableStore::take(size_t count, size_t size) {
  require(count, size);
  const char* at = image_.data() + taken_;
  taken_ += count * size;
  return at;
}

void TableStore::require(size_t count, size_t size) const {
  if (count > (image_.size() - taken_) / size) throw Error("the compiled tokenizer ends too early");
}

}  // namespace tokmill
