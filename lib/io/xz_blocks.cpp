#include <lzma.h>

#include <algorithm>
#include <vector>

#include "formats/base/error.hpp"
#include "lib/io/frames.hpp"

namespace tokmill {
namespace {

constexpr size_t kEdgeSize = LZMA_STREAM_HEADER_SIZE;  // Of a stream's header, and of its footer.

struct FreeIndex {
  void operator()(lzma_index* index) const { lzma_index_end(index, nullptr); }
};
using XzIndex = std::unique_ptr<lzma_index, FreeIndex>;

struct XzBlock {
  uint64_t offset;
  uint64_t padded_size;
  uint64_t unpadded_size;
  uint64_t text_size;
};

uint8_t* as_octets(std::string& bytes) { return reinterpret_cast<uint8_t*>(bytes.data()); }

std::string read_bytes_at(const Source& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  file.read_at(offset, bytes);
  return bytes;
}

/// The index and the footer of a stream of just these blocks.
std::string make_trailer(std::span<const XzBlock> blocks, lzma_stream_flags flags) {
  // The sizes come from a sound index, so only memory can be lacking.
  const auto check = [](bool is_done) {
    if (!is_done) throw std::bad_alloc();
  };
  const XzIndex index(lzma_index_init(nullptr));
  check(index != nullptr);
  for (const XzBlock& block : blocks)
    check(lzma_index_append(index.get(), nullptr, block.unpadded_size, block.text_size) == LZMA_OK);
  flags.backward_size = lzma_index_size(index.get());
  std::string trailer(flags.backward_size + kEdgeSize, '\0');
  size_t size = 0;
  check(lzma_index_buffer_encode(index.get(), as_octets(trailer), &size, trailer.size()) ==
        LZMA_OK);
  check(lzma_stream_footer_encode(&flags, as_octets(trailer) + size) == LZMA_OK);
  return trailer;
}

/// Some blocks become a stream of their own, between the file's header and a trailer made for them.
/// So the usual decoder reads them, with all its checks.
class XzBlocks final : public Frames {
 public:
  XzBlocks(SharedSource file, const Codec& codec, lzma_stream_flags flags,
           std::vector<XzBlock> blocks)
      : file_(std::move(file)),
        size_(file_->size()),
        codec_(codec),
        flags_(flags),
        blocks_(std::move(blocks)) {}

  uint64_t find_start(uint64_t /*start*/, uint64_t from, uint64_t /*longest*/) const override {
    // The first block goes with the header, at 0.
    const XzBlock* found = first_from(std::max(from, blocks_.front().offset + 1));
    return found < blocks_.data() + blocks_.size() ? found->offset : size_;
  }

  std::unique_ptr<Stream> open(uint64_t begin, uint64_t end) const override {
    const std::span<const XzBlock> own(first_from(begin), first_from(end));
    if (own.empty()) throw Error("{}: no xz block starts at byte {}", file_->name(), begin);
    const auto open_trailer = [this, own](uint64_t /*size*/) {
      return memory_stream(make_trailer(own, flags_));
    };
    const auto open_blocks = [this, own, open_trailer](uint64_t /*size*/) {
      const uint64_t last_end = own.back().offset + own.back().padded_size;
      return chain(range_stream(file_, own.front().offset, last_end), open_trailer);
    };
    return decompress_as(codec_, chain(range_stream(file_, 0, kEdgeSize), open_blocks),
                         spell_name(file_->name()), own.front().offset - kEdgeSize);
  }

 private:
  const XzBlock* first_from(uint64_t offset) const {
    return std::partition_point(blocks_.data(), blocks_.data() + blocks_.size(),
                                [offset](const XzBlock& block) { return block.offset < offset; });
  }

  SharedSource file_;
  uint64_t size_;
  const Codec& codec_;
  lzma_stream_flags flags_;
  std::vector<XzBlock> blocks_;
};

/// Null if the file does not end with a sound one. Sets the footer's flags.
XzIndex read_xz_index(const Source& file, lzma_stream_flags& flags) {
  constexpr uint64_t kLargestIndex = uint64_t{4} << 20;
  const uint64_t size = file.size();
  if (size < 2 * kEdgeSize) return nullptr;
  std::string footer = read_bytes_at(file, size - kEdgeSize, kEdgeSize);
  if (lzma_stream_footer_decode(&flags, as_octets(footer)) != LZMA_OK) return nullptr;
  if (flags.backward_size > std::min(kLargestIndex, size - 2 * kEdgeSize)) return nullptr;

  std::string stored =
      read_bytes_at(file, size - kEdgeSize - flags.backward_size, flags.backward_size);
  lzma_index* index = nullptr;
  uint64_t memory_limit = 8 * kLargestIndex;
  size_t used = 0;
  const lzma_ret status = lzma_index_buffer_decode(&index, &memory_limit, nullptr,
                                                   as_octets(stored), &used, stored.size());
  return XzIndex(status == LZMA_OK ? index : nullptr);
}

}  // namespace

std::shared_ptr<const Frames> find_xz_blocks(SharedSource file, const Codec& codec) {
  lzma_stream_flags flags{};
  const XzIndex index = read_xz_index(*file, flags);
  if (index == nullptr || lzma_index_file_size(index.get()) != file->size()) return nullptr;
  std::vector<XzBlock> blocks;
  lzma_index_iter next;
  lzma_index_iter_init(&next, index.get());
  while (lzma_index_iter_next(&next, LZMA_INDEX_ITER_BLOCK) == 0) {
    blocks.push_back({next.block.compressed_file_offset, next.block.total_size,
                      next.block.unpadded_size, next.block.uncompressed_size});
  }
  if (blocks.empty()) return nullptr;
  return std::make_shared<XzBlocks>(std::move(file), codec, flags, std::move(blocks));
}

}  // namespace tokmill
