#include "lib/corpus/feeds.hpp"

#include "formats/base/error.hpp"
#include "lib/corpus/detection.hpp"
#include "lib/corpus/text/framed_text.hpp"
#include "lib/io/transcoding.hpp"

namespace tokmill {
namespace {

class EmptyFeed final : public Feed {
 public:
  explicit EmptyFeed(uint64_t raw_size) : raw_size_(raw_size) {}

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    chunk.raw_size = raw_size_;
    return false;
  }

 private:
  uint64_t raw_size_;
};

OpenedInput one_feed(InputFormat format, std::unique_ptr<Feed> feed) {
  OpenedInput opened{format};
  opened.feeds.push_back(std::move(feed));
  return opened;
}

void check_has_records(const InputOptions& options, InputFormat format) {
  const bool is_only_text = format == InputFormat::kText || format == InputFormat::kWet;
  if (options.fields.is_used() && is_only_text) {
    throw Error(
        "--where, --keep and --join need records with fields, and this is read as {}; see "
        "--input-format and --include",
        format == InputFormat::kText ? "plain text" : "WET");
  }
  if (!options.takes_whole_records() || format == InputFormat::kJsonl ||
      format == InputFormat::kJson)
    return;
  throw Error("conversations and ids come as JSONL, JSON, Parquet or Arrow, and this is {}",
              name_of(format));
}

std::unique_ptr<Feed> text_feed(const InputOptions& options, InputFormat format,
                                std::unique_ptr<Stream> stream, uint64_t offset) {
  check_has_records(options, format);
  switch (format) {
    case InputFormat::kJson: return json_feed(options, std::move(stream), offset);
    case InputFormat::kCsv:
    case InputFormat::kTsv: return csv_feed(options, format, std::move(stream), offset);
    default: return stream_feed(options, format, std::move(stream), offset);
  }
}

/// Both formats have their table of contents at the end.
bool needs_file(std::optional<InputFormat> format, std::string_view head) {
  return format == InputFormat::kParquet ||
         (format == InputFormat::kArrow && head.starts_with(kArrowFileStart));
}

OpenedInput open_table_file(const InputOptions& options, const Input& input, InputFormat format,
                            SharedSource source, uint64_t offset) {
  if (format == InputFormat::kArrow)
    return one_feed(format, arrow_file_feed(options, input.name(), std::move(source), offset));
  return {.format = format, .feeds = parquet_feeds(options, input, source, offset)};
}

void doubt_plain_text(const InputOptions& options, const Input& input, std::string_view head,
                      OpenedInput& opened) {
  if (opened.format != InputFormat::kText) return;
  if (options.has_chosen_key && options.format == InputFormat::kAuto && !head.empty()) {
    opened.doubts.push_back({std::nullopt,
                             "read as plain text, in which --key chooses nothing; if it holds "
                             "records, name their format with --input-format"});
  }
  if (!may_be_array_of_strings(options, input, head)) return;
  opened.doubts.push_back({std::nullopt,
                           "read as plain text, though it starts like a JSON array of strings; "
                           "settle it with --input-format json or text"});
}

OpenedInput open_wet(const InputOptions& options, const Input& input,
                     std::unique_ptr<Stream> stream, uint64_t offset) {
  with_place(input.name(), [&] { check_has_records(options, InputFormat::kWet); });
  if (options.keys != InputOptions().keys) {
    throw Error("{}: a WET record has only its text, and no field to choose; leave out --key",
                input.name());
  }
  return one_feed(InputFormat::kWet, wet_feed(options, std::move(stream), offset));
}

/// What is no archive, and is decompressed already.
OpenedInput open_in_order(const InputOptions& options, const Input& input,
                          std::unique_ptr<Stream> stream, uint64_t offset, bool is_member) {
  const std::string head = peek(stream, kHeadSize);
  const std::optional<InputFormat> raw = detect_raw_format(options, input, head);
  const bool has_no_other_way = is_member || (input.remote != nullptr && !input.can_seek());
  if (raw == InputFormat::kParquet && !has_no_other_way) {
    throw Error("{}: Parquet cannot be read from a pipe or through compression; save it as a file",
                input.name());
  }
  if (needs_file(raw, head))
    return open_table_file(options, input, *raw, file_source(spool(*stream)), offset);
  if (raw == InputFormat::kArrow)
    return one_feed(*raw, arrow_stream_feed(options, input.name(), std::move(stream), offset));
  if (raw == InputFormat::kWet) return open_wet(options, input, std::move(stream), offset);

  const std::string encoding = declared_encoding(head, input.encoding(options));
  if (!encoding.empty()) stream = transcode(std::move(stream), encoding);
  OpenedInput opened{
      detect_text_format(options, input, [&](size_t size) { return peek(stream, size); }),
      !encoding.empty()};
  opened.feeds.push_back(with_place(
      input.name(), [&] { return text_feed(options, opened.format, std::move(stream), offset); }));
  doubt_plain_text(options, input, head, opened);
  return opened;
}

std::string read_start(const Input& input, const Source& source, size_t size) {
  std::string bytes(std::min<uint64_t>(input.status.size, size), '\0');
  source.read_at(0, bytes);
  return bytes;
}

/// The format of a file, if it is one that is read by seeking.
std::optional<InputFormat> seeking_format(const InputOptions& options, const Input& input,
                                          const Source& source, std::string_view head) {
  if (is_compressed(head) || is_archive(input.path, head)) return std::nullopt;
  const std::optional<InputFormat> raw = detect_raw_format(options, input, head);
  if (needs_file(raw, head)) return raw;
  if (raw || !declared_encoding(head, input.encoding(options)).empty()) return std::nullopt;
  const InputFormat format = detect_text_format(
      options, input, [&](size_t size) { return read_start(input, source, size); });
  return has_cells(format) ? std::nullopt : std::optional(format);
}

/// Adds the doubts that the input's name and company raise.
OpenedInput with_doubts(OpenedInput opened, const Input& input, bool may_be_compressed) {
  const auto doubt = [&](std::string message) {
    opened.doubts.push_back({std::nullopt, std::move(message)});
  };
  if (!input.doubt.empty()) doubt(input.doubt);
  if (opened.format != InputFormat::kText) return opened;
  if (!may_be_compressed && is_named_compressed(input.path))
    doubt("read as plain text, as it is not compressed; did its download fail?");
  if (is_named_archive(input.path))
    doubt("read as plain text, as it is no tar archive; did its download fail?");
  if (input.role == Input::Role::kSuspect) {
    doubt(fmt::format("read as plain text, though it may not be data; {}",
                      input.in_folder ? advise_choosing(input) : "if it is not, leave it out"));
  }
  return opened;
}

/// As records, since an empty text would be a document to --doc file --keep-empty.
OpenedInput open_ignored(const Input& input) {
  return with_doubts(one_feed(InputFormat::kJsonl, empty_feed(input.status.size)), input, true);
}

/// Deals out a compressed file, a few chunks' worth of frames at a time.
struct FrameDealer {
  FramedText text;
  uint64_t end;
  uint64_t longest_frame;
  Stream::Compression compression;

  static uint64_t least_size(const InputOptions& options) { return 8 * options.chunk_size; }

  FrameRange range_from(uint64_t begin) const {
    const uint64_t from = begin + least_size(text.options);
    if (from >= end) return {begin, end};
    return {begin, std::min(end, text.frames->find_start(begin, from, longest_frame))};
  }

  OpenedInput open(FrameRange range, uint64_t offset) const {
    OpenedInput opened =
        one_feed(text.format, stream_feed(text.options, text.format, text.open(range), offset));
    opened.frames = range;
    opened.compression = compression;
    if (range.end < end)
      opened.open_rest = [*this, range] { return open(range_from(range.end), 0); };
    return opened;
  }
};

/// Replaces the one feed of a compressed file by one for its first frames, if it has more.
void divide_by_frames(const InputOptions& options, const Input& input, const SharedSource& source,
                      ReadPoint start, uint64_t longest_frame, OpenedInput& opened) {
  const uint64_t size = input.status.size;
  const bool resumes_frames = start.frames.end > 0;
  const bool is_part = resumes_frames || input.begin > 0 || input.end.has_value();
  if (!is_part && (start.offset > 0 || size <= FrameDealer::least_size(options))) return;
  const std::optional<FramedText> text = FramedText::of(options, source, opened);
  if (!text && is_part) throw Error("{}: it changed while it was read", input.name());
  if (!text) return;

  const FrameDealer dealer{*text, input.end.value_or(size), longest_frame, opened.compression};
  const FrameRange first = resumes_frames ? start.frames : dealer.range_from(input.begin);
  if (!is_part && first.end == size) return;
  source->will_read({{{first.begin, dealer.end}}});
  std::vector<Doubt> doubts = std::move(opened.doubts);
  opened = dealer.open(first, start.offset);
  opened.doubts = std::move(doubts);
}

}  // namespace

std::unique_ptr<Feed> empty_feed(uint64_t raw_size) {
  return std::make_unique<EmptyFeed>(raw_size);
}

OpenedInput open_feeds(const InputOptions& options, const Input& input, ReadPoint start,
                       uint64_t longest_frame) {
  if (input.role == Input::Role::kIgnored) return open_ignored(input);
  if (input.is_copied)
    return one_feed(InputFormat::kJsonl, empty_feed(input.limit() - input.begin));
  const SharedSource source = input.open();
  // Files of /proc and the like claim to be empty, and have to be read to know.
  const bool has_size = input.can_seek() && input.status.size > 0;
  const std::string head = has_size ? read_start(input, *source, kHeadSize) : "";
  const bool knows_head = has_size || input.status.size == 0;
  if (knows_head) check_not_stub(options, input, head);
  const auto format = has_size ? seeking_format(options, input, *source, head) : std::nullopt;

  OpenedInput opened;
  if (format && is_table(*format)) {
    opened = open_table_file(options, input, *format, source, start.offset);
  } else if (format) {
    with_place(input.name(), [&] { check_has_records(options, *format); });
    const ByteRange own{std::max(start.offset, input.begin), input.limit()};
    source->will_read({&own, 1});
    opened = one_feed(*format, range_feed(options, source, own.begin, own.end));
    doubt_plain_text(options, input, head, opened);
  } else {
    std::unique_ptr<Stream> stream = open_stream(*source);
    const bool holds_files = is_archive(input.path, peek(stream, kHeadSize));
    const Stream::Compression compression = stream->compression();
    opened = holds_files ? one_feed(InputFormat::kAuto,
                                    archive_feed(options, input, std::move(stream), start))
                         : open_in_order(options, input, std::move(stream), start.offset, false);
    opened.compression = compression;
    if (has_size && !holds_files)
      divide_by_frames(options, input, source, start, longest_frame, opened);
    if (start.offset > 0 && opened.frames.end == 0) source->will_read({{{0, input.status.size}}});
    if (holds_files) return opened;
  }
  return with_doubts(std::move(opened), input, !has_size || is_compressed(head));
}

OpenedInput open_member_feeds(const InputOptions& options, const Input& member,
                              std::unique_ptr<Stream> stream, bool was_compressed,
                              uint64_t offset) {
  if (member.role == Input::Role::kIgnored) return open_ignored(member);
  return with_doubts(open_in_order(options, member, std::move(stream), offset, true), member,
                     was_compressed);
}

}  // namespace tokmill
