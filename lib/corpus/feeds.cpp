#include "lib/corpus/feeds.hpp"

#include "formats/base/error.hpp"
#include "lib/corpus/detection.hpp"
#include "lib/io/transcoding.hpp"

namespace tokmill {
namespace {

constexpr size_t kHeadSize = 4096;

/// One empty shard, which only accounts for the input's size.
class EmptyFeed final : public Feed {
 public:
  explicit EmptyFeed(uint64_t raw_size) : raw_size_(raw_size) {}

  bool next(Shard& shard, Cutter* /*cutter*/) override {
    shard.raw_size = raw_size_;
    return false;
  }

 private:
  uint64_t raw_size_;
};

std::unique_ptr<Feed> feed_of(const InputOptions& options, InputFormat format,
                              std::unique_ptr<Stream> stream, uint64_t offset) {
  switch (format) {
    case InputFormat::kJson: return json_feed(options, std::move(stream), offset);
    case InputFormat::kCsv:
    case InputFormat::kTsv: return csv_feed(options, format, std::move(stream), offset);
    case InputFormat::kParquet:
      throw Error("Parquet cannot be read from a pipe or through compression; save it as a file");
    default: return stream_feed(options, format, std::move(stream), offset);
  }
}

}  // namespace

OpenedInput open_feeds(const InputOptions& options, const Input& input, uint64_t offset) {
  OpenedInput opened;
  if (input.role == Input::Role::kIgnored) {
    opened.doubts.push_back(
        {std::nullopt, "left out, as it seems to be about the data; --include reads it"});
    opened.feeds.push_back(std::make_unique<EmptyFeed>(input.status.size));
    return opened;
  }
  File file(input.path);
  std::string head(std::min<uint64_t>(input.status.size, kHeadSize), '\0');
  // Files of /proc and the like claim to be empty, and have to be read to know.
  const bool has_size = input.status.is_regular && input.status.size > 0;
  if (has_size) file.read_at(0, head);
  check_not_stub(input, head);

  const bool is_parquet = head.starts_with(kParquetStart);
  const bool seeks = has_size && !is_compressed(head) &&
                     (is_parquet || declared_encoding(head, options.encoding).empty());
  if (seeks) opened.format = detect_format(options, input, head);
  if (seeks && opened.format == InputFormat::kParquet) {
    opened.feeds = parquet_feeds(options, input, offset);
    if (opened.feeds.empty()) opened.feeds.push_back(std::make_unique<EmptyFeed>(0));
  } else if (seeks && !has_cells(opened.format)) {
    opened.feeds.push_back(range_feed(options, std::move(file), std::max(offset, input.begin),
                                      input.end.value_or(input.status.size)));
  } else {
    std::unique_ptr<Stream> stream = open_stream(std::move(file));
    const std::string encoding = declared_encoding(peek(stream, 4), options.encoding);
    opened.transcoded = !encoding.empty();
    if (opened.transcoded) stream = transcode(std::move(stream), encoding);
    opened.format = detect_format(options, input, peek(stream, kHeadSize));
    opened.feeds.push_back(with_place(
        input.name(), [&] { return feed_of(options, opened.format, std::move(stream), offset); }));
  }
  if (seeks && opened.format == InputFormat::kText && is_named_compressed(input))
    opened.doubts.push_back(
        {std::nullopt, "read as plain text, as it is not compressed; did its download fail?"});
  if (input.role == Input::Role::kSuspect && opened.format == InputFormat::kText) {
    const std::string advice =
        input.in_folder ? "choose the files with --include" : "if it is not, leave it out";
    opened.doubts.push_back(
        {std::nullopt, "read as plain text, though it may not be data; " + advice});
  }
  return opened;
}

std::optional<uint64_t> find_record(const InputOptions& options, const Input& input,
                                    uint64_t from) {
  const OpenedInput opened = open_feeds(options, input, 0);
  if (!opened.feeds[0]->is_instant() ||
      (opened.format == InputFormat::kText && options.unit == DocumentUnit::kFile))
    return std::nullopt;
  constexpr uint64_t kStep = uint64_t{64} << 10;
  const Boundaries boundaries(options, opened.format, nullptr);
  const File file(input.path);
  Buffer<char> bytes;
  for (; from < input.status.size; from += kStep) {
    const uint64_t lead = std::min<uint64_t>(from, boundaries.context());
    bytes.resize(lead + std::min(input.status.size - from, kStep + boundaries.context()));
    file.read_at(from - lead, bytes);
    if (const auto found = boundaries.find(view(bytes), lead, lead + kStep))
      return from - lead + found->at;
  }
  return input.status.size;
}

}  // namespace tokmill
