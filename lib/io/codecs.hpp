#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tokmill {

class Decompressor {
 public:
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  /// Takes from the front of `input` and writes to the front of `room`, shortening both. Returns
  /// whether a frame has just ended, so that the data may end or another frame follow.
  virtual bool decode(std::string_view& input, std::span<char>& room) = 0;
  /// About what the current frame makes it hold, if that may be much.
  virtual uint64_t memory() const { return 0; }
};

struct Codec {
  std::string_view name;
  bool (*has_magic)(std::string_view head);
  std::unique_ptr<Decompressor> (*make_decoder)();
};

/// The codec whose magic bytes start `head`, or null.
const Codec* find_codec(std::string_view head);

/// Compresses a short text. Members that follow one another are one gzip file.
std::string gzip_member(std::string_view text);

}  // namespace tokmill
