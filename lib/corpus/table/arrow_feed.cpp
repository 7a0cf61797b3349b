#include "lib/corpus/detection.hpp"
#include "lib/corpus/feeds.hpp"
#include "lib/corpus/table/tables.hpp"

namespace tokmill {
namespace {

constexpr std::string_view kArrowName = "Arrow";

/// The rows of one table after another.
class ArrowFeed : public Feed {
 public:
  ArrowFeed(const InputOptions& options, std::string name, uint64_t start)
      : options_(options), name_(std::move(name)), start_(start) {}

  uint64_t memory() const override { return memory_; }

 protected:
  /// Returns whether another chunk follows.
  bool read_rows(Chunk& chunk) {
    bool more = true;
    with_place(name_, [&] { with_arrow(kArrowName, [&] { more = fill(chunk); }); });
    chunk.next_offset = row_;
    return more;
  }

 private:
  /// Null if there is none.
  virtual std::unique_ptr<ArrowBatches> next_table(Chunk& chunk) = 0;

  bool fill(Chunk& chunk) {
    while (!chunk.is_full(options_.chunk_size)) {
      if (row_ == batch_end_ && !next_batch(chunk)) return false;
      for (; row_ < std::min(start_, batch_end_); ++row_) rows_->skip_row();
      for (; row_ < batch_end_ && !chunk.is_full(options_.chunk_size); ++row_)
        rows_->add_row(chunk);
    }
    return true;
  }

  bool next_batch(Chunk& chunk) {
    rows_.reset();  // Two batches need not be in memory at once.
    std::optional<ArrowBatches::Batch> batch;
    if (table_ != nullptr) batch = table_->next();
    while (!batch) {
      table_ = next_table(chunk);
      if (table_ == nullptr) return false;
      columns_ = choose_columns(options_, *table_);
      table_->select(columns_.texts, columns_.as_json);
      batch = table_->next();
    }
    rows_.emplace(options_, columns_, std::move(batch->columns));
    batch_end_ += batch->rows;
    memory_ = batch->memory;
    return true;
  }

  const InputOptions& options_;
  std::string name_;
  uint64_t start_;
  std::unique_ptr<ArrowBatches> table_;
  ChosenColumns columns_;
  std::optional<RowReader> rows_;
  uint64_t row_ = 0;
  uint64_t batch_end_ = 0;
  uint64_t memory_ = 0;
};

class ArrowFileFeed final : public ArrowFeed {
 public:
  ArrowFileFeed(const InputOptions& options, std::string name, SharedSource source, uint64_t start)
      : ArrowFeed(options, std::move(name), start),
        unread_(source->size()),
        file_(std::make_shared<SourceForArrow>(std::move(source))) {}

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    const bool more = file_->guard([&] { return read_rows(chunk); });
    // Arrow does not tell where it reads, so the text stands in for that.
    chunk.raw_size = more ? std::min<uint64_t>(unread_, chunk.bytes.size()) : unread_;
    unread_ -= chunk.raw_size;
    return more;
  }

 private:
  std::unique_ptr<ArrowBatches> next_table(Chunk& /*chunk*/) override {
    if (is_open_) return nullptr;
    is_open_ = true;
    return arrow_module(kArrowName).open_file(file_);
  }

  uint64_t unread_;
  std::shared_ptr<SourceForArrow> file_;
  bool is_open_ = false;
};

class ArrowStreamFeed final : public ArrowFeed {
 public:
  ArrowStreamFeed(const InputOptions& options, std::string name, std::unique_ptr<Stream> stream,
                  uint64_t start)
      : ArrowFeed(options, std::move(name), start),
        stream_(std::move(stream)),
        is_resuming_(start > 0) {}

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    bool more = false;
    try {
      more = read_rows(chunk);
    } catch (const Error&) {
      if (!failure_) throw;
    }
    if (failure_) std::rethrow_exception(failure_);
    const uint64_t consumed = stream_->take_consumed();
    chunk.raw_size = is_resuming_ ? 0 : consumed;
    is_resuming_ = false;
    return more;
  }

 private:
  /// Streams that were joined follow one another.
  std::unique_ptr<ArrowBatches> next_table(Chunk& chunk) override {
    if (has_ended_) {
      chunk.doubts.push_back(
          {std::nullopt, "the Arrow stream has no end marker, so it may be cut short"});
      return nullptr;
    }
    if (has_begun_) {
      ahead_.resize(kArrowStreamStart.size());
      ahead_.resize(read_stream(ahead_));
      if (ahead_.empty()) return nullptr;
      if (ahead_ != kArrowStreamStart)
        throw Error("the Arrow data is damaged: something else follows the end of its stream");
    }
    has_begun_ = true;
    return arrow_module(kArrowName).open_stream([this](std::span<char> to) {
      const size_t held = ahead_.copy(to.data(), to.size());
      ahead_.erase(0, held);
      return held + read_stream(to.subspan(held));
    });
  }

  /// A failure looks like the end to Arrow, and is thrown once Arrow has returned.
  size_t read_stream(std::span<char> to) noexcept {
    size_t size = 0;
    try {
      if (!failure_) size = stream_->read(to);
    } catch (...) {
      failure_ = std::current_exception();
    }
    has_ended_ |= size < to.size();
    return size;
  }

  std::unique_ptr<Stream> stream_;
  std::string ahead_;  // Read from the stream, and not yet by Arrow.
  std::exception_ptr failure_;
  bool is_resuming_;  // What is passed over has been counted as progress before.
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<Feed> arrow_file_feed(const InputOptions& options, const std::string& name,
                                      SharedSource source, uint64_t offset) {
  if (offset > 0) source->will_read({{{0, source->size()}}});
  return std::make_unique<ArrowFileFeed>(options, name, std::move(source), offset);
}

std::unique_ptr<Feed> arrow_stream_feed(const InputOptions& options, const std::string& name,
                                        std::unique_ptr<Stream> stream, uint64_t offset) {
  return std::make_unique<ArrowStreamFeed>(options, name, std::move(stream), offset);
}

}  // namespace tokmill
