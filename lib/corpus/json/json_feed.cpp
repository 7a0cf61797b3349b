#include "lib/corpus/feeds.hpp"
#include "lib/corpus/window.hpp"

namespace tokmill {
namespace {

/// Finds where records end by their quotes and brackets alone. Workers parse them.
class JsonFeed final : public Feed {
 public:
  JsonFeed(const InputOptions& options, std::unique_ptr<Stream> stream, uint64_t offset)
      : options_(options), window_(std::move(stream), options.max_record), start_(offset) {}

  bool next(Shard& shard, Cutter* /*cutter*/) override {
    if (at_ == 0) begin();
    line_ = 0;
    shard.first_number = number_;
    bool more = true;
    while (more && !shard.is_full(options_.shard_size)) more = add_record(shard);
    number_ += shard.cells.size();
    if (more) shard.next_offset = at_;
    shard.lines = line_;
    shard.raw_size = window_.take_consumed();
    return more;
  }

 private:
  void begin() {
    if (window_.at(0) == 0xEF && window_.at(1) == 0xBB && window_.at(2) == 0xBF) at_ = 3;
    if (start_ == 0) return;
    for (Shard passed; at_ < start_ && add_record(passed); passed.clear()) ++number_;
    window_.take_consumed();
  }

  /// Returns the byte after them.
  int skip_blanks() {
    for (;; ++at_) {
      window_.mark(at_);
      const int byte = window_.at(at_);
      if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t' && byte != ',') return byte;
      line_ += byte == '\n';
    }
  }

  /// False if there is none.
  bool add_record(Shard& shard) {
    const auto give_up = [&](uint32_t line, std::string_view cause) {
      shard.add_cell({.kind = Cell::Kind::kFatal, .line = line}, cause);
      return false;
    };
    int first = skip_blanks();
    // Joined files give several arrays.
    for (; in_array_ ? first == ']' : first == '[' && (!has_begun_ || closed_); has_begun_ = true) {
      closed_ = std::exchange(in_array_, !in_array_);
      ++at_;
      first = skip_blanks();
    }
    has_begun_ = true;
    if (first == Window::kEnd) {
      return in_array_ && give_up(line_, "the JSON array is cut short: its last ] is missing");
    }
    if (closed_ || first == ']' || first == '}') {
      return give_up(line_,
                     "the brackets do not pair up here, or something follows the JSON array");
    }
    const uint64_t begin = at_;
    const uint32_t line = line_;
    if (!skip_value(first)) {
      return give_up(
          line, "this record never ends; the file is cut short, or a quote or bracket is missing");
    }
    if (window_.holds(at_)) {
      shard.add_cell({.kind = Cell::Kind::kJson, .line = line}, window_.between(begin, at_));
    } else {
      shard.add_cell({.kind = Cell::Kind::kBroken, .line = line}, describe_too_large(options_));
    }
    return true;
  }

  /// False if the input ends first.
  bool skip_value(int first) {
    if (first != '{' && first != '[' && first != '"') {
      at_ = window_.find(at_, [](Bytes16 b) { return (b == ',') | (b == ']') | (b == '\n'); });
      return true;
    }
    uint64_t depth = 0;
    do {
      at_ = window_.find(at_, [](Bytes16 b) {
        return (b == '"') | (b == '\n') | ((b | 0x20) == '{') | ((b | 0x20) == '}');
      });
      switch (window_.at(at_++)) {
        case Window::kEnd: return false;
        case '\n': ++line_; break;
        case '{':
        case '[': ++depth; break;
        case '"':
          if (!skip_string()) return false;
          break;
        default: --depth;
      }
    } while (depth > 0);
    return true;
  }

  /// A quote that no JSON could have as a string's end is taken to lack its backslash, so that it
  /// spoils only its own record. False if the string runs into the next record, or to the end.
  bool skip_string() {
    for (bool has_line_feed = false;;) {
      at_ = window_.find(at_, [](Bytes16 b) { return (b == '"') | (b == '\\') | (b == '\n'); });
      const int before = window_.at(at_ - 1);
      const int byte = window_.at(at_++);
      if (byte == Window::kEnd) return false;
      if (byte != '"') {
        has_line_feed |= byte == '\n';
        line_ += (byte == '\\' ? window_.at(at_++) : byte) == '\n';
        continue;
      }
      while (window_.at(at_) == ' ' || window_.at(at_) == '\t') ++at_;
      const int next = window_.at(at_);
      if (next == Window::kEnd ||
          std::string_view(",:]}\r\n").find(char(next)) != std::string_view::npos)
        return true;
      if (has_line_feed || before == '{') return false;
    }
  }

  const InputOptions& options_;
  Window window_;
  uint64_t start_;
  uint64_t at_ = 0;
  uint32_t line_ = 0;  // In the shard.
  uint64_t number_ = 1;
  bool has_begun_ = false;
  bool in_array_ = false;
  bool closed_ = false;  // An array has ended, and no other has begun.
};

}  // namespace

std::unique_ptr<Feed> json_feed(const InputOptions& options, std::unique_ptr<Stream> stream,
                                uint64_t offset) {
  return std::make_unique<JsonFeed>(options, std::move(stream), offset);
}

}  // namespace tokmill
