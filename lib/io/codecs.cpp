#include "lib/io/codecs.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"

namespace tokmill {
namespace {

using namespace std::string_view_literals;

/// Points a zlib-style stream at the buffers, runs `step`, and shortens them by what it used.
template <typename State, typename Step>
auto run_step(State& state, std::string_view& input, std::span<char>& room, Step step) {
  const auto offered = uint32_t(std::min<size_t>(room.size(), size_t{1} << 30));
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(input.data()));
  state.avail_in = uint32_t(input.size());
  state.next_out = reinterpret_cast<decltype(state.next_out)>(room.data());
  state.avail_out = offered;
  const auto status = step(&state);
  input.remove_prefix(input.size() - state.avail_in);
  room = room.subspan(offered - state.avail_out);
  return status;
}

/// Tapes and some archivers pad a file with zeros after its last frame.
bool skip_padding(std::string_view& input) {
  input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
  return input.empty();
}

/// zstd and lz4 share the frames that a reader passes over. Returns what follows any, or nothing if
/// that is not in the `head`.
std::string_view after_skippable_frames(std::string_view head) {
  while (head.size() >= 4 &&
         (load<uint32_t>(head.data()) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
    const size_t size = head.size() < 8 ? 0 : load<uint32_t>(head.data() + 4);
    head.remove_prefix(std::min(head.size(), 8 + size));
  }
  return head;
}

class Lz4 final : public Decompressor {
 public:
  Lz4() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0)
      throw std::bad_alloc();
  }
  ~Lz4() override { LZ4F_freeDecompressionContext(context_); }

  static bool has_magic(std::string_view head) {
    return after_skippable_frames(head).starts_with("\x04\x22\x4D\x18");
  }

  bool decode(std::string_view& input, std::span<char>& room) override {
    if (ended_ && skip_padding(input)) return true;
    size_t read = input.size();
    size_t written = room.size();
    const size_t status =
        LZ4F_decompress(context_, room.data(), &written, input.data(), &read, nullptr);
    if (LZ4F_isError(status) != 0) {
      // The codes themselves are not in the library's stable interface.
      const std::string_view cause = LZ4F_getErrorName(status);
      if (cause == "ERROR_allocation_failed") throw std::bad_alloc();
      throw Error("{}", cause);
    }
    input.remove_prefix(read);
    room = room.subspan(written);
    ended_ = status == 0;
    return ended_;
  }

 private:
  LZ4F_dctx* context_ = nullptr;
  bool ended_ = true;
};

class Zstd final : public Decompressor {
 public:
  Zstd() {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, 31);
  }
  ~Zstd() override { ZSTD_freeDCtx(context_); }

  static bool has_magic(std::string_view head) {
    const std::string_view rest = after_skippable_frames(head);
    return rest.size() < head.size() || rest.starts_with("\x28\xB5\x2F\xFD");
  }

  bool decode(std::string_view& input, std::span<char>& room) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const size_t status = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(status) != 0) throw Error("{}", ZSTD_getErrorName(status));
    input.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return status == 0;
  }
  uint64_t memory() const override { return ZSTD_sizeof_DStream(context_); }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Gzip final : public Decompressor {
 public:
  Gzip() { isal_inflate_init(&state_); }

  static bool has_magic(std::string_view head) { return head.starts_with("\x1F\x8B"); }

  bool decode(std::string_view& input, std::span<char>& room) override {
    if (state_.block_state == ISAL_BLOCK_FINISH) {
      if (skip_padding(input)) return true;
      isal_inflate_reset(&state_);
      isal_gzip_header_init(&header_);
      in_header_ = true;
    }
    // isal_inflate() could read the header itself, but not one that comes in two buffers.
    const int status = run_step(state_, input, room, [&](inflate_state* state) {
      return in_header_ ? isal_read_gzip_header(state, &header_) : isal_inflate(state);
    });
    if (status < 0)
      throw Error("{}", status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "invalid data");
    if (in_header_ && status == ISAL_DECOMP_OK) {
      in_header_ = false;
      state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    return state_.block_state == ISAL_BLOCK_FINISH;
  }

 private:
  inflate_state state_{};
  isal_gzip_header header_{};
  bool in_header_ = true;
};

/// The two formats of liblzma, which differ in how a decoder is started.
class LzmaDecoder : public Decompressor {
 public:
  ~LzmaDecoder() override { lzma_end(&state_); }

  bool decode(std::string_view& input, std::span<char>& room) override {
    if (ended_ && skip_padding(input)) return true;
    if (ended_ && start(&state_) != LZMA_OK) throw std::bad_alloc();
    const lzma_ret status = run_step(state_, input, room,
                                     [](lzma_stream* state) { return lzma_code(state, LZMA_RUN); });
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    ended_ = status == LZMA_STREAM_END;
    if (!ended_ && status != LZMA_OK && status != LZMA_BUF_ERROR) throw Error("invalid data");
    return ended_;
  }
  uint64_t memory() const override { return lzma_memusage(&state_); }

 private:
  virtual lzma_ret start(lzma_stream* state) = 0;

  lzma_stream state_ = LZMA_STREAM_INIT;
  bool ended_ = true;
};

class Xz final : public LzmaDecoder {
 public:
  static bool has_magic(std::string_view head) { return head.starts_with("\xFD\x37zXZ\0"sv); }

 private:
  lzma_ret start(lzma_stream* state) override { return lzma_stream_decoder(state, UINT64_MAX, 0); }
};

class Lzma final : public LzmaDecoder {
 public:
  /// The format has no magic. Like xz, this asks for a header that a real encoder writes: a byte of
  /// properties, a dictionary of 2^n or 3 * 2^n bytes, a size that is unknown or sane, and a zero.
  static bool has_magic(std::string_view head) {
    if (head.size() < 14 || head[0] == 0 || uint8_t(head[0]) >= 9 * 5 * 5 || head[13] != 0)
      return false;
    const auto dictionary = load<uint32_t>(&head[1]);
    const auto size = load<uint64_t>(&head[5]);
    const bool is_round = std::has_single_bit(dictionary % 3 == 0 ? dictionary / 3 : dictionary);
    const bool has_sane_size = head[0] == ']' && size < uint64_t{1} << 38;
    return dictionary >= LZMA_DICT_SIZE_MIN && is_round && (size == UINT64_MAX || has_sane_size);
  }

 private:
  lzma_ret start(lzma_stream* state) override { return lzma_alone_decoder(state, UINT64_MAX); }
};

class Bzip2 final : public Decompressor {
 public:
  ~Bzip2() override { BZ2_bzDecompressEnd(&state_); }

  /// "BZh9" could start a text, so the mark of the first block, or of the end, must follow.
  static bool has_magic(std::string_view head) {
    return head.size() >= 10 && head.starts_with("BZh") &&
           (head.substr(4, 6) == "1AY&SY" || head.substr(4, 6) == "\x17rE8P\x90");
  }

  bool decode(std::string_view& input, std::span<char>& room) override {
    if (ended_ && skip_padding(input)) return true;
    if (ended_ && BZ2_bzDecompressInit(&state_, 0, 0) != BZ_OK) throw std::bad_alloc();
    const int status = run_step(state_, input, room, BZ2_bzDecompress);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status < 0) throw Error("invalid data");
    ended_ = status == BZ_STREAM_END;
    if (ended_) BZ2_bzDecompressEnd(&state_);
    return ended_;
  }
  /// Four bytes for each of a block's 900,000.
  uint64_t memory() const override { return 3'600'000; }

 private:
  bz_stream state_{};
  bool ended_ = true;
};

template <typename Decoder>
constexpr Codec codec(std::string_view name) {
  return {name, Decoder::has_magic,
          []() -> std::unique_ptr<Decompressor> { return std::make_unique<Decoder>(); }};
}

/// zstd takes any skippable frame for its own, so lz4 is asked first.
constexpr Codec kCodecs[] = {codec<Lz4>("lz4"), codec<Zstd>("zstd"),   codec<Gzip>("gzip"),
                             codec<Xz>("xz"),   codec<Bzip2>("bzip2"), codec<Lzma>("lzma")};

}  // namespace

const Codec* find_codec(std::string_view head) {
  for (const Codec& candidate : kCodecs) {
    if (candidate.has_magic(head)) return &candidate;
  }
  return nullptr;
}

std::string gzip_member(std::string_view text) {
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string member(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = uInt(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(member.data());
  stream.avail_out = uInt(member.size());
  deflate(&stream, Z_FINISH);
  member.resize(stream.total_out);
  deflateEnd(&stream);
  return member;
}

}  // namespace tokmill
