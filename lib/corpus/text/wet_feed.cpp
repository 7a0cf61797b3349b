#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/feeds.hpp"
#include "lib/corpus/text/plain_text.hpp"
#include "lib/corpus/window.hpp"

namespace tokmill {
namespace {

/// A record is a line `WARC/1.0`, lines `Name: value`, an empty line, a block of Content-Length
/// bytes, and two line ends.
class WetFeed final : public Feed {
 public:
  WetFeed(const InputOptions& options, std::unique_ptr<Stream> stream, uint64_t offset)
      : options_(options), window_(std::move(stream), kMostHeld), at_(offset) {
    window_.mark(at_);
    window_.at(at_);
    if (offset > 0) window_.take_consumed();
  }

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    const uint64_t start = at_;
    bool more = true;
    while (more && at_ - start < options_.chunk_size) more = add_record(chunk);
    if (more) chunk.next_offset = at_;
    chunk.raw_size = window_.take_consumed();
    return more;
  }

 private:
  /// The longest line of a header. A block is copied in steps of this size.
  static constexpr uint64_t kMostHeld = uint64_t{1} << 20;

  struct Fields {
    std::string type;
    std::optional<uint64_t> length;
  };

  /// Without its blanks, and valid until more is read. Nothing if it does not end in time.
  std::optional<std::string_view> read_line(Chunk& chunk) {
    const uint64_t begin = at_;
    window_.mark(begin);
    at_ = window_.find(begin, [](Bytes16 b) { return b == '\n'; });
    if (window_.at(at_) == Window::kEnd || !window_.holds(at_)) return std::nullopt;
    ++at_;
    ++chunk.lines;
    return trim(window_.between(begin, at_));
  }

  std::optional<Fields> read_fields(Chunk& chunk) {
    const auto version = read_line(chunk);
    if (!version || !version->starts_with("WARC/")) return std::nullopt;
    Fields fields;
    for (auto line = read_line(chunk); line; line = read_line(chunk)) {
      if (line->empty()) return fields;
      const size_t colon = line->find(':');
      if (colon == line->npos) continue;
      const std::string name = ascii_lower(trim(line->substr(0, colon)));
      const std::string_view value = trim(line->substr(colon + 1));
      if (name == "warc-type") fields.type = ascii_lower(value);
      if (name == "content-length") fields.length = parse_integer<uint64_t>(value);
    }
    return std::nullopt;
  }

  /// Appends the block to the chunk's bytes if it is to be kept. False if the input ends first.
  bool read_block(uint64_t size, bool keeps, Chunk& chunk) {
    while (size > 0) {
      const uint64_t step = std::min(size, kMostHeld);
      window_.mark(at_);
      if (window_.at(at_ + step - 1) == Window::kEnd) return false;
      const std::string_view bytes = window_.between(at_, at_ + step);
      if (keeps) chunk.will_grow_to(chunk.bytes.size() + bytes.size());
      if (keeps) chunk.bytes.append(bytes);
      chunk.lines += count_lines(bytes);
      at_ += step;
      size -= step;
    }
    return true;
  }

  /// Also byte order marks, which files that were joined keep. Returns the byte after them.
  int skip_line_ends(Chunk& chunk) {
    for (;; ++at_) {
      window_.mark(at_);
      if (window_.has_at(at_, utf8::kByteOrderMark)) at_ += utf8::kByteOrderMark.size();
      const int byte = window_.at(at_);
      if (byte != '\r' && byte != '\n') return byte;
      chunk.lines += byte == '\n';
    }
  }

  /// False if there is none, or reading cannot go on.
  bool add_record(Chunk& chunk) {
    if (skip_line_ends(chunk) == Window::kEnd) return false;
    const auto line = uint32_t(chunk.lines);
    const size_t start = chunk.bytes.size();
    const auto give_up = [&](std::string_view cause) {
      chunk.bytes.resize(start);
      chunk.add_cell({.kind = Cell::Kind::kFatal, .line = line}, cause);
      return false;
    };
    constexpr std::string_view kCutShort =
        "the WET record is cut short; copy or download the file again";
    const std::optional<Fields> fields = read_fields(chunk);
    if (!fields && window_.at(at_) == Window::kEnd) return give_up(kCutShort);
    if (!fields || !fields->length || fields->type.empty()) {
      return give_up(
          "no WET record with a WARC-Type and a Content-Length starts here; the file is damaged");
    }
    const bool is_text = fields->type == "conversion";
    if (!is_text && fields->type != "warcinfo" && fields->type != "metadata") {
      return give_up(fmt::format(
          "this is a raw WARC file, with a {} record and not its text; use the crawl's WET files, "
          "or extract the text first",
          quote(fields->type)));
    }
    const bool fits = *fields->length <= options_.max_record;
    if (!read_block(*fields->length, is_text && fits, chunk)) return give_up(kCutShort);
    const int after = window_.at(at_);
    if (after != '\r' && after != '\n' && after != Window::kEnd)
      return give_up("the WET record does not end where its Content-Length says; it is damaged");
    if (fields->type == "metadata")
      chunk.doubts.push_back({line, "metadata records hold no text, and are passed over"});
    if (is_text && fits) chunk.add_cell({.kind = Cell::Kind::kText, .line = line}, "");
    if (is_text && !fits)
      chunk.add_cell({.kind = Cell::Kind::kBroken, .line = line}, describe_too_large(options_));
    return true;
  }

  const InputOptions& options_;
  Window window_;
  uint64_t at_;
};

}  // namespace

std::unique_ptr<Feed> wet_feed(const InputOptions& options, std::unique_ptr<Stream> stream,
                               uint64_t offset) {
  return std::make_unique<WetFeed>(options, std::move(stream), offset);
}

}  // namespace tokmill
