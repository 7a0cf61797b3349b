#include "lib/io/frames.hpp"

#include <zstd.h>

#include <cassert>
#include <optional>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

/// Reads the few bytes of one header after another, without a system call for each small frame.
class HeaderReader {
 public:
  static constexpr size_t kLongestHeader = 18;

  HeaderReader(const Source& file, uint64_t size) : file_(file), size_(size) {}

  /// kLongestHeader bytes. Those past the end of the file are zero.
  std::string_view at(uint64_t offset) {
    constexpr size_t kBlock = 4096;
    if (offset < origin_ || offset + kLongestHeader > origin_ + block_.size()) {
      origin_ = offset;
      block_.assign(kBlock, '\0');
      if (offset < size_)
        file_.read_at(offset, {block_.data(), std::min<uint64_t>(kBlock, size_ - offset)});
    }
    return std::string_view(block_).substr(offset - origin_, kLongestHeader);
  }

 private:
  const Source& file_;
  uint64_t size_;
  std::string block_;
  uint64_t origin_ = 0;
};

/// How to step from one frame to the next.
struct FrameFormat {
  bool (*starts_frame)(std::string_view header);
  /// Nothing if it is malformed, or is found to pass `limit`.
  std::optional<uint64_t> (*find_end)(HeaderReader& file, uint64_t start, uint64_t limit);
};

bool is_skippable(std::string_view header) {
  return (load<uint32_t>(header.data()) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

bool starts_zstd_frame(std::string_view header) {
  return load<uint32_t>(header.data()) == ZSTD_MAGICNUMBER || is_skippable(header);
}

/// A frame does not say how long it is, but each of its blocks does. The layout is RFC 8878's.
std::optional<uint64_t> find_zstd_end(HeaderReader& file, uint64_t start, uint64_t limit) {
  const std::string_view header = file.at(start);
  if (is_skippable(header)) return start + 8 + load<uint32_t>(&header[4]);

  const auto descriptor = uint8_t(header[4]);
  const bool is_single_segment = (descriptor & 0x20) != 0;
  const size_t checksum_size = (descriptor & 0x04) != 0 ? 4 : 0;
  const size_t window_size = is_single_segment ? 0 : 1;
  const size_t dictionary_sizes[] = {0, 1, 2, 4};
  const size_t content_sizes[] = {is_single_segment ? 1U : 0U, 2, 4, 8};
  uint64_t at =
      start + 5 + window_size + dictionary_sizes[descriptor & 3] + content_sizes[descriptor >> 6];

  constexpr uint32_t kRepeatsOneByte = 1;
  while (at < limit) {
    const uint32_t block = load<uint32_t>(file.at(at).data()) & 0xFFFFFF;
    // Zeros would pass for endless empty blocks.
    if (block == 0) return std::nullopt;
    const bool is_last = (block & 1) != 0;
    at += 3 + ((block >> 1 & 3) == kRepeatsOneByte ? 1 : block >> 3);
    if (is_last) return at + checksum_size;
  }
  return std::nullopt;
}

/// A gzip member whose first extra field is "BC", with the member's size less one.
bool starts_bgzf_block(std::string_view header) {
  using namespace std::string_view_literals;
  return header.starts_with("\x1F\x8B\x08\x04") && header.substr(12, 4) == "BC\x02\x00"sv;
}

std::optional<uint64_t> find_bgzf_end(HeaderReader& file, uint64_t start, uint64_t /*limit*/) {
  return start + load<uint16_t>(&file.at(start)[16]) + 1;
}

constexpr FrameFormat kZstdFrames{starts_zstd_frame, find_zstd_end};
constexpr FrameFormat kBgzfBlocks{starts_bgzf_block, find_bgzf_end};

/// Frames that are each a whole compressed file.
class JoinedFrames final : public Frames {
 public:
  JoinedFrames(SharedSource file, const Codec& codec, FrameFormat format)
      : file_(std::move(file)), size_(file_->size()), codec_(codec), format_(format) {}

  uint64_t find_start(uint64_t start, uint64_t from, uint64_t longest) const override {
    assert(start < from);
    if (from >= size_) return size_;
    HeaderReader headers(*file_, size_);
    while (start < from) {
      const auto end = format_.find_end(headers, start, std::min(size_, start + longest));
      if (!end || !format_.starts_frame(headers.at(*end))) return size_;
      start = *end;
    }
    return start;
  }

  std::unique_ptr<Stream> open(uint64_t begin, uint64_t end) const override {
    assert(begin < end);
    return decompress_as(codec_, range_stream(file_, begin, end), spell_name(file_->name()), begin);
  }

 private:
  SharedSource file_;
  uint64_t size_;
  const Codec& codec_;
  FrameFormat format_;
};

}  // namespace

std::shared_ptr<const Frames> find_frames(const SharedSource& file) {
  std::unique_ptr<Stream> bytes = range_stream(file, 0, file->size());
  const std::string head = peek(bytes, 4096);
  const Codec* codec = find_codec(head);
  if (codec == nullptr || head.size() < HeaderReader::kLongestHeader) return nullptr;
  if (codec->name == "zstd") return std::make_shared<JoinedFrames>(file, *codec, kZstdFrames);
  if (starts_bgzf_block(head)) return std::make_shared<JoinedFrames>(file, *codec, kBgzfBlocks);
  return codec->name == "xz" ? find_xz_blocks(file, *codec) : nullptr;
}

}  // namespace tokmill
