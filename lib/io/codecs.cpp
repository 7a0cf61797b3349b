#include "lib/io/codecs.hpp"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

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

class Zstd final : public Decompressor {
 public:
  Zstd() { ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, 31); }
  ~Zstd() override { ZSTD_freeDCtx(context_); }

  static bool has_magic(std::string_view head) {
    if (head.size() < 4) return false;
    const auto magic = load<uint32_t>(head.data());
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  }

  bool decode(std::string_view& input, std::span<char>& room) override {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const size_t status = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_isError(status) != 0) throw Error("{}", ZSTD_getErrorName(status));
    input.remove_prefix(in.pos);
    room = room.subspan(out.pos);
    return status == 0;
  }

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

class Xz final : public Decompressor {
 public:
  ~Xz() override { lzma_end(&state_); }

  static bool has_magic(std::string_view head) {
    return head.starts_with(
        "\xFD"
        "7zXZ\0"sv);
  }

  bool decode(std::string_view& input, std::span<char>& room) override {
    if (ended_ && skip_padding(input)) return true;
    if (ended_ && lzma_stream_decoder(&state_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
    const lzma_ret status = run_step(state_, input, room,
                                     [](lzma_stream* state) { return lzma_code(state, LZMA_RUN); });
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    ended_ = status == LZMA_STREAM_END;
    if (!ended_ && status != LZMA_OK && status != LZMA_BUF_ERROR) throw Error("invalid data");
    return ended_;
  }

 private:
  lzma_stream state_ = LZMA_STREAM_INIT;
  bool ended_ = true;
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
    if (status < 0) throw Error("invalid data");
    ended_ = status == BZ_STREAM_END;
    if (ended_) BZ2_bzDecompressEnd(&state_);
    return ended_;
  }

 private:
  bz_stream state_{};
  bool ended_ = true;
};

template <typename Decoder>
constexpr Codec codec(std::string_view name) {
  return {name, Decoder::has_magic,
          []() -> std::unique_ptr<Decompressor> { return std::make_unique<Decoder>(); }};
}

constexpr Codec kCodecs[] = {codec<Zstd>("zstd"), codec<Gzip>("gzip"), codec<Xz>("xz"),
                             codec<Bzip2>("bzip2")};

}  // namespace

const Codec* find_codec(std::string_view head) {
  for (const Codec& candidate : kCodecs) {
    if (candidate.has_magic(head)) return &candidate;
  }
  return nullptr;
}

}  // namespace tokmill
