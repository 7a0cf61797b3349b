#pragma once

#include <cassert>
#include <vector>

#include "formats/base/bytes.hpp"
#include "lib/os/file.hpp"

namespace tokmill {

/// Any number of entries in a temporary file, in the order of their member `key`. Memory holds only
/// the last key of each page, so a look-up reads one page at most.
template <typename Entry>
class SortedFile {
 public:
  /// For one thread, once the file is finished. It keeps the last page, so it is fastest in order.
  class Reader {
   public:
    explicit Reader(const SortedFile& file) : file_(&file) {}

    /// The first entry whose key is not less, or null. It is valid until the next call.
    const Entry* seek(uint64_t key) {
      const std::vector<uint64_t>& ends = file_->last_keys_;
      const bool is_at_hand =
          page_ < ends.size() && key <= ends[page_] && (page_ == 0 || key > ends[page_ - 1]);
      if (!is_at_hand) turn_to(size_t(std::ranges::lower_bound(ends, key) - ends.begin()));
      at_ = size_t(std::ranges::lower_bound(entries_, key, {}, &Entry::key) - entries_.begin());
      return entries_.empty() ? nullptr : &entries_[at_];
    }
    /// The first with that very key, or null.
    const Entry* find(uint64_t key) {
      const Entry* entry = seek(key);
      return entry != nullptr && entry->key == key ? entry : nullptr;
    }
    /// The one after that which was given last, or null.
    const Entry* next() {
      ++at_;
      if (at_ == entries_.size()) turn_to(page_ + 1);
      return entries_.empty() ? nullptr : &entries_[at_];
    }

   private:
    void turn_to(size_t page) {
      const uint64_t first = std::min<uint64_t>(page * kInPage, file_->size_);
      entries_.resize(std::min(kInPage, file_->size_ - first));
      file_->file_.read_at(first * sizeof(Entry), {reinterpret_cast<char*>(entries_.data()),
                                                   entries_.size() * sizeof(Entry)});
      page_ = page;
      at_ = 0;
    }

    const SortedFile* file_;
    size_t page_ = SIZE_MAX;
    Buffer<Entry> entries_;
    size_t at_ = 0;
  };

  explicit SortedFile(const std::string& folder) : file_(File::temporary(folder)) {}

  uint64_t size() const { return size_ + unwritten_.size(); }

  void append(std::span<const Entry> entries) {
    assert(std::ranges::is_sorted(entries, {}, &Entry::key));
    assert(size_ % kInPage == 0 && "it is not finished");
    unwritten_.append(entries);
    if (unwritten_.size() >= 64 * kInPage) write(unwritten_.size() / kInPage * kInPage);
  }
  void finish() { write(unwritten_.size()); }

 private:
  static constexpr uint64_t kInPage = 4096 / sizeof(Entry);

  void write(size_t count) {
    for (size_t first = 0; first < count; first += kInPage)
      last_keys_.push_back(unwritten_[std::min(first + kInPage, count) - 1].key);
    file_.write_at(size_ * sizeof(Entry), bytes_of(std::span(unwritten_.data(), count)));
    size_ += count;
    unwritten_.erase_front(count);
  }

  File file_;
  uint64_t size_ = 0;  // Of those that are written.
  Buffer<Entry> unwritten_;
  std::vector<uint64_t> last_keys_;
};

}  // namespace tokmill
