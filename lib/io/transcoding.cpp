#include "lib/io/transcoding.hpp"

#include <iconv.h>

#include <cerrno>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

using namespace std::string_view_literals;

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

/// Null if iconv lacks the encoding.
Converter open_converter(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  return {reinterpret_cast<intptr_t>(converter) == -1 ? nullptr : converter, iconv_close};
}

size_t unit_size(std::string_view encoding) {
  const std::string name = replace_all(ascii_lower(encoding), "-", "");
  if (name.starts_with("utf32") || name.starts_with("ucs4")) return 4;
  return name.starts_with("utf16") || name.starts_with("ucs2") ? 2 : 1;
}

/// glibc reads the bytes of \ and ~ in these as ¥, ₩ and ‾, which no other bytes give. That breaks
/// JSON's escapes, and neither browsers nor Windows do it.
bool misreads_ascii(std::string_view encoding) {
  return encoding == "shiftjisx0213" || encoding == "johab" || encoding.ends_with("cp1361");
}

std::string restore_ascii(std::string_view text) {
  return replace_all(replace_all(replace_all(text, "\u00A5", "\\"), "\u20A9", "\\"), "\u203E", "~");
}

/// Names that iconv lacks or reads otherwise, without their dashes. As in browsers, Shift JIS is
/// Microsoft's, in which ASCII stays ASCII.
constexpr std::pair<std::string_view, std::string_view> kEncodingAliases[] = {
    {"shiftjis", "cp932"},
    {"sjis", "cp932"},
    {"xsjis", "cp932"},
    {"csshiftjis", "cp932"},
    {"mskanji", "cp932"},
    {"932", "cp932"},
    {"sjisx0213", "shiftjisx0213"},
    {"shiftjis2004", "shiftjisx0213"},
    {"sjis2004", "shiftjisx0213"},
    {"macroman", "macintosh"}};

class TranscodedStream final : public Stream {
 public:
  TranscodedStream(std::unique_ptr<Stream> source, const std::string& encoding)
      : source_(std::move(source)),
        converter_(open_converter(encoding)),
        unit_size_(unit_size(encoding)),
        misreads_ascii_(misreads_ascii(encoding)) {
    if (converter_ == nullptr) throw Error("this system's iconv cannot read {}", encoding);
  }

  size_t read(std::span<char> to) override {
    size_t size = 0;
    while (size < to.size() && !(pending_.empty() && ended_)) {
      if (pending_.empty()) convert_more();
      const size_t copied = pending_.copy(&to[size], to.size() - size);
      pending_.remove_prefix(copied);
      size += copied;
    }
    return size;
  }
  uint64_t consumed() const override { return source_->consumed(); }

 private:
  void convert_more() {
    constexpr size_t kBlock = size_t{64} << 10;
    constexpr size_t kMostGrowth = 12;  // Some encodings have one byte for four characters.
    ended_ = source_->append_to(input_, kBlock) < kBlock;
    output_.resize(kMostGrowth * input_.size() + 16);
    char* from = input_.data();
    char* to = output_.data();
    size_t left = input_.size();
    size_t room = output_.size();
    while (left > 0 && iconv(converter_.get(), &from, &left, &to, &room) == size_t(-1)) {
      if (errno == EINVAL && !ended_) break;  // The next block completes the character.
      const size_t skipped = std::min(left, unit_size_);
      from += skipped;
      left -= skipped;
      *to++ = '\xFF';
      --room;
    }
    if (ended_) iconv(converter_.get(), nullptr, nullptr, &to, &room);
    input_.erase_front(input_.size() - left);
    output_.set_end(to);
    if (misreads_ascii_) output_ = Buffer<char>(restore_ascii(view(output_)));
    pending_ = view(output_);
  }

  std::unique_ptr<Stream> source_;
  Converter converter_;
  size_t unit_size_;
  bool misreads_ascii_;
  Buffer<char> input_;
  Buffer<char> output_;
  std::string_view pending_;
  bool ended_ = false;
};

}  // namespace

std::string find_encoding(std::string_view name) {
  const std::string dashed = replace_all(ascii_lower(name), "_", "-");
  const std::string bare = replace_all(dashed, "-", "");
  if (bare == "utf8" || bare == "utf8sig") return "";
  for (const auto& [alias, known] : kEncodingAliases) {
    if (bare == alias) return std::string(known);
  }
  // After a slash come iconv's own options, which would drop bytes silently.
  if (!bare.empty() && name.find('/') == name.npos) {
    for (const std::string& spelling : {dashed, bare}) {
      if (open_converter(spelling) != nullptr) return spelling;
    }
  }
  throw UsageError("{} is no known encoding; 'iconv -l' lists them", quote(name));
}

std::string declared_encoding(std::string_view head, const std::string& fallback) {
  if (head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) return "UTF-16";
  return head.starts_with(utf8::kByteOrderMark) ? "" : fallback;
}

std::unique_ptr<Stream> transcode(std::unique_ptr<Stream> stream, const std::string& encoding) {
  return std::make_unique<TranscodedStream>(std::move(stream), encoding);
}

}  // namespace tokmill
