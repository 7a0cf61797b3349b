#include "formats/base/json.hpp"
#include "formats/base/utf8.hpp"
#include "lib/corpus/feeds.hpp"
#include "lib/corpus/window.hpp"

namespace tokmill {
namespace {

/// Finds where records end by their quotes and brackets alone. Workers parse them.
class JsonFeed final : public Feed {
 public:
  JsonFeed(const InputOptions& options, std::unique_ptr<Stream> stream, uint64_t offset)
      : options_(options), window_(std::move(stream), options.max_record), start_(offset) {
    append_json_string(record_front_, options.keys[0]);
    record_front_ += ':';
  }

  bool next(Chunk& chunk, Cutter* /*cutter*/) override {
    window_.read_for(chunk);
    if (at_ < start_) skip_to_start();
    line_ = 0;
    chunk.first_number = number_;
    bool more = true;
    while (more && !chunk.is_full(options_.chunk_size)) more = add_record(chunk);
    number_ += chunk.cells.size();
    if (more) chunk.next_offset = at_;
    chunk.lines = line_;
    chunk.raw_size = window_.take_consumed();
    return more;
  }

 private:
  /// A file is either arrays of records, or records that follow one another. Its first byte
  /// decides.
  enum class Place { kAtStart, kInArray, kAfterArray, kAmongRecords };

  /// A run that resumes reads the earlier records again, to learn their number and its place.
  void skip_to_start() {
    Chunk passed;
    while (at_ < start_ && add_record(passed)) {
      passed.clear();
      ++number_;
    }
    window_.take_consumed();
  }

  /// Moves past one byte, and returns it.
  int take() {
    const int byte = window_.at(at_);
    ++at_;
    line_ += byte == '\n';
    return byte;
  }

  /// Also commas, and the byte order marks of files that were joined. Returns the byte after them.
  int skip_blanks() {
    while (true) {
      window_.mark(at_);
      const int byte = window_.at(at_);
      if (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t' || byte == ',') {
        take();
      } else if (window_.has_at(at_, utf8::kByteOrderMark)) {
        at_ += utf8::kByteOrderMark.size();
      } else {
        return byte;
      }
    }
  }

  /// Moves into and out of arrays, of which joined files give several. Returns the next byte.
  int skip_to_record() {
    while (true) {
      const int byte = skip_blanks();
      const bool may_open = place_ == Place::kAtStart || place_ == Place::kAfterArray;
      if (byte == '[' && may_open) {
        place_ = Place::kInArray;
        holds_strings_.reset();
      } else if (byte == ']' && place_ == Place::kInArray) {
        place_ = Place::kAfterArray;
      } else {
        if (place_ == Place::kAtStart) place_ = Place::kAmongRecords;
        return byte;
      }
      ++at_;
    }
  }

  /// In an array of strings, each becomes the record that has it under the key.
  void add_value(std::string_view value, uint32_t line, Chunk& chunk) {
    const bool is_string = value.starts_with('"');
    if (place_ == Place::kInArray && !holds_strings_ && (is_string || value.starts_with('{')))
      holds_strings_ = is_string;
    const bool is_text = is_string && holds_strings_ == true;
    if (is_text) chunk.bytes.append(record_front_);
    chunk.bytes.append(value);
    chunk.add_cell({.kind = Cell::Kind::kJson, .line = line}, is_text ? "}" : "");
  }

  /// False if there is none.
  bool add_record(Chunk& chunk) {
    const auto give_up = [&](uint32_t line, std::string_view cause) {
      chunk.add_cell({.kind = Cell::Kind::kFatal, .line = line}, cause);
      return false;
    };
    const int first = skip_to_record();
    if (first == Window::kEnd) {
      if (place_ != Place::kInArray) return false;
      return give_up(line_, "the JSON array is cut short: its last ] is missing");
    }
    if (place_ == Place::kAfterArray || first == ']' || first == '}') {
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
      add_value(window_.between(begin, at_), line, chunk);
    } else {
      chunk.add_cell({.kind = Cell::Kind::kBroken, .line = line}, describe_too_large(options_));
    }
    return true;
  }

  /// False if the input ends first.
  bool skip_value(int first) {
    const bool is_number_or_word = first != '{' && first != '[' && first != '"';
    if (is_number_or_word) {
      at_ = window_.find(at_, [](Bytes16 b) { return (b == ',') | (b == ']') | (b == '\n'); });
      return true;
    }
    // The bit 0x20 is all that tells a square bracket from a curly one.
    const auto is_mark = [](Bytes16 b) {
      return (b == '"') | (b == '\n') | ((b | 0x20) == '{') | ((b | 0x20) == '}');
    };
    uint64_t depth = 0;
    do {
      at_ = window_.find(at_, is_mark);
      const int byte = take();
      if (byte == Window::kEnd) return false;
      if (byte == '"' && !skip_string()) return false;
      if (byte == '{' || byte == '[') ++depth;
      if (byte == '}' || byte == ']') --depth;
    } while (depth > 0);
    return true;
  }

  /// From just past an opening quote. False if the string runs into the next record, or to the end.
  bool skip_string() {
    bool has_line_feed = false;
    while (true) {
      at_ = window_.find(at_, [](Bytes16 b) { return (b == '"') | (b == '\\') | (b == '\n'); });
      const int before = window_.at(at_ - 1);
      const int byte = take();
      if (byte == Window::kEnd) return false;
      if (byte == '\\') take();
      if (byte == '\n') has_line_feed = true;
      if (byte != '"') continue;
      if (skip_to_end_of_value()) return true;
      // Any other quote is taken to lack its backslash, so that it spoils only its own record.
      const bool is_in_next_record = has_line_feed || before == '{';
      if (is_in_next_record) return false;
    }
  }

  /// Moves past spaces. False if JSON could not have what comes then after a string.
  bool skip_to_end_of_value() {
    while (window_.at(at_) == ' ' || window_.at(at_) == '\t') ++at_;
    const int next = window_.at(at_);
    return next == Window::kEnd ||
           std::string_view(",:]}\r\n").find(char(next)) != std::string_view::npos;
  }

  const InputOptions& options_;
  Window window_;
  uint64_t start_;  // Where to resume.
  uint64_t at_ = 0;
  uint32_t line_ = 0;    // In the chunk.
  uint64_t number_ = 1;  // Of the next record.
  Place place_ = Place::kAtStart;
  std::optional<bool> holds_strings_;  // Of the array, as its first string or object tells.
  std::string record_front_ = "{";
};

}  // namespace

std::unique_ptr<Feed> json_feed(const InputOptions& options, std::unique_ptr<Stream> stream,
                                uint64_t offset) {
  return std::make_unique<JsonFeed>(options, std::move(stream), offset);
}

}  // namespace tokmill
