#include "lib/corpus/foreign_formats.hpp"

#include <isa-l/crc.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUnpack = "unpack it";
constexpr std::string_view kInflate = "decompress it, or compress it with zstd or gzip";
constexpr std::string_view kExport = "export its text as JSONL or Parquet";
constexpr std::string_view kExtract = "extract its text first";
constexpr std::string_view kLeaveOut = "leave it out";
constexpr std::string_view kDecode = "tokmill decode gives the text of a token dataset";

struct ForeignFormat {
  std::string_view name;
  std::string_view advice;
  /// How such files start, with | between the ways, and @ for any byte.
  std::string_view magics;
  /// These count only for a file that is plainly no text. A space stands before and after each.
  std::string_view extensions;
  bool (*recognises)(std::string_view head) = nullptr;
};

/// A PDF document may be all ASCII, but then its first object follows soon.
bool is_pdf(std::string_view head) {
  const bool has_binary_mark = utf8::find_invalid(head.substr(0, 16)) < 12;
  return head.starts_with("%PDF-") && (has_binary_mark || head.find(" 0 obj") != head.npos);
}

/// A record starts with its size and the masked CRC-32C of that.
bool is_tfrecord(std::string_view head) {
  if (head.size() < 12) return false;
  auto size = load<uint64_t>(head.data());
  const uint32_t crc = ~crc32_iscsi(reinterpret_cast<uint8_t*>(&size), sizeof size, ~0U);
  return std::rotr(crc, 15) + 0xA282EAD8 == load<uint32_t>(head.data() + sizeof size);
}

/// Its header can be as plain as "x^", so the data has to inflate too.
bool is_zlib(std::string_view head) {
  const bool has_header =
      head.size() > 2 && head[0] == 'x' && (0x7800 + uint8_t(head[1])) % 31 == 0;
  if (!has_header) return false;
  constexpr size_t kTelling = 1024;
  std::string out(64 * head.size(), '\0');
  std::string in(head);
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(in.data()),
                  .avail_in = uInt(in.size()),
                  .next_out = reinterpret_cast<Bytef*>(out.data()),
                  .avail_out = uInt(out.size())};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_NO_FLUSH);
  inflateEnd(&stream);
  return status == Z_STREAM_END || stream.avail_out == 0 ||
         (stream.avail_in == 0 && in.size() >= kTelling);
}

/// The header is digits, and a name that ends in a zero byte follows it.
bool is_ascii_cpio(std::string_view head) {
  constexpr size_t kShortestHeader = 76;
  const bool has_magic =
      head.starts_with("070701") || head.starts_with("070702") || head.starts_with("070707");
  return has_magic && head.find_first_not_of("0123456789ABCDEFabcdef") >= kShortestHeader &&
         head.find('\0') != head.npos;
}

bool is_dicom(std::string_view head) {
  constexpr size_t kPreamble = 128;
  return head.size() > kPreamble && head.substr(kPreamble).starts_with("DICM") &&
         head.find('\0') != head.npos;
}

size_t count_controls(const InputOptions& options, std::string_view bytes) {
  return size_t(std::count_if(bytes.begin(), bytes.end(), [&](char byte) {
    const bool is_usual = (byte >= '\t' && byte <= '\r') || byte == '\x1B';
    return uint8_t(byte) < ' ' && !is_usual && options.separator.find(byte) == std::string::npos;
  }));
}

// clang-format off
constexpr ForeignFormat kForeignFormats[] = {
    {"a zip archive, as .npz, .pt, .docx, .xlsx and .epub files are too", kUnpack,
     "PK\x03\x04|PK\x05\x06|PK\x07\x08", ""},
    {"a 7z archive", kUnpack, "7z\xBC\xAF\x27\x1C", " .7z "},
    {"a RAR archive", kUnpack, "Rar!\x1A\x07", " .rar "},
    {"a cabinet (CAB) archive", kUnpack, "MSCF\0\0\0\0"sv, ""},
    {"a cpio archive", kUnpack, "\xC7\x71", " .cpio ", is_ascii_cpio},
    {"an ar archive or Debian package", kUnpack, "!<arch>\ndebian-binary|!<arch>\n/  ", " .a .deb "},
    {"an RPM package", kUnpack, "\xED\xAB\xEE\xDB", ""},
    {"a disk image", kUnpack, "hsqs|QFI\xFB", " .iso .squashfs "},
    {"a Git pack", kLeaveOut, "PACK\0\0\0"sv, ""},
    {"data of GnuPG", "decrypt it", "\x85\x01\x0C\x03|\x85\x01\x8C\x03|\x85\x02\x0C\x03|\x8C\x0D\x04", " .gpg .pgp "},
    {"snappy data", kInflate, "\xFF\x06\0\0sNaPpY|\xFF\x06\0\0S2sTwO|\x82SNAPPY\0"sv, " .snappy .sz "},
    {"data of Unix compress (.Z)", kInflate, "\x1F\x9D", ""},
    {"lzip data", kInflate, "LZIP\x01", " .lz "},
    {"lzop data", kInflate, "\x89LZO", " .lzo "},
    {"lz4 data in the legacy format", kInflate, "\x02\x21\x4C\x18", ""},
    {"zlib data", kInflate, "", " .zz .zlib .deflate ", is_zlib},
    {"brotli data", kInflate, "", " .br .brotli "},
    {"a PDF document", kExtract, "%PDF-", " .pdf ", is_pdf},
    {"an OLE document of Microsoft Office (.doc, .xls, .ppt)", kExtract, "\xD0\xCF\x11\xE0", ""},
    {"a DjVu document", kExtract, "AT&TFORM", ""},
    {"an e-book", kExtract, "", " .mobi .azw3 "},
    {"a CHM help file", kExtract, "ITSF\x03", " .chm "},
    {"a gettext catalogue (.mo)", kExtract, "\xDE\x12\x04\x95|\x95\x04\x12\xDE", ""},
    {"a ZIM archive", kExtract, "ZIM\x04", ""},
    {"a PNG image", kLeaveOut, "\x89PNG", ""},
    {"a JPEG image", kLeaveOut, "\xFF\xD8\xFF|\0\0\0\x0CjP  |\0\0\0\x0CJXL "sv, ""},
    {"a GIF image", kLeaveOut, "GIF87a|GIF89a", " .gif "},
    {"a TIFF image", kLeaveOut, "II*\0|MM\0*|II+\0|MM\0+"sv, ""},
    {"a BMP image", kLeaveOut, "BM@@@@\0\0\0\0"sv, " .bmp "},
    {"a WebP image", kLeaveOut, "RIFF@@@@WEBP", ""},
    {"an image", kLeaveOut, "8BPS\0"sv, " .ico .psd "},
    {"a DICOM image", kLeaveOut, "", " .dcm ", is_dicom},
    {"WAV audio", kLeaveOut, "RIFF@@@@WAVE", ""},
    {"AIFF audio", kLeaveOut, "FORM@@@@AIF", ""},
    {"MP3 audio", kLeaveOut, "ID3\x02|ID3\x03|ID3\x04|\xFF\xFB|\xFF\xF3|\xFF\xF2", " .mp3 "},
    {"FLAC audio", kLeaveOut, "fLaC", ""},
    {"MIDI music", kLeaveOut, "MThd\0"sv, ""},
    {"Ogg audio or video", kLeaveOut, "OggS\0"sv, ""},
    {"AVI video", kLeaveOut, "RIFF@@@@AVI ", ""},
    {"MP4 video, audio or an image", kLeaveOut, "\0\0@@ftyp"sv, " .mov .aac "},
    {"Matroska or WebM video", kLeaveOut, "\x1A\x45\xDF\xA3", ""},
    {"Flash video (FLV)", kLeaveOut, "FLV\x01", ""},
    {"WMV video or WMA audio", kLeaveOut, "\x30\x26\xB2\x75\x8E\x66\xCF\x11", " .wmv .wma "},
    {"MPEG video", kLeaveOut, "\0\0\x01\xBA|\0\0\x01\xB3"sv, " .mpg .mpeg .m2ts "},
    {"a font", kLeaveOut, "wOFF|wOF2|OTTO\0"sv, " .ttf "},
    {"an ELF program or library", kLeaveOut, "\x7F" "ELF", ""},
    {"a Windows program (PE)", kLeaveOut, "MZ\x90\0|MZ@\0@\0\0\0"sv, " .exe .dll "},
    {"a Mach-O program or Java class", kLeaveOut, "\xCF\xFA\xED\xFE|\xCE\xFA\xED\xFE|\xCA\xFE\xBA\xBE", ""},
    {"a WebAssembly module", kLeaveOut, "\0asm\x01"sv, ""},
    {"compiled Python", kLeaveOut, "", " .pyc "},
    {"an SQLite database", kExport, "SQLite format 3\0"sv, ""},
    {"a DuckDB database", kExport, "@@@@@@@@DUCK@\0\0\0"sv, ""},
    {"an LMDB database", kExport, "@@@@@@@@@@@@@@@@\xDE\xC0\xEF\xBE", ""},
    {"an Access database", kExport, "\0\x01\0\0Standard "sv, ""},
    {"a packet capture (pcap)", kLeaveOut,
     "\xD4\xC3\xB2\xA1|\xA1\xB2\xC3\xD4|\x4D\x3C\xB2\xA1|\n\r\r\n@@@@\x4D\x3C\x2B\x1A", " .pcap .pcapng "},
    {"a binary property list (plist)", kExport, "bplist0", ""},
    {"serialized Java objects", kExport, "\xAC\xED\0\x05"sv, ""},
    {"an ArrayRecord or Riegeli file", kExport, "\x83\xAF\x70\xD1\x0D\x88\x4A\x3F", " .array_record "},
    {"an HDF5 file", kExport, "\x89HDF", " .h5 .hdf5 "},
    {"a NetCDF file", kExport, "CDF\x01|CDF\x02|CDF\x05", ""},
    {"a NumPy array (.npy)", kExport, "\x93NUMPY", ""},
    {"a Python pickle", kExport, "\x80\x02|\x80\x03|\x80\x04|\x80\x05", " .pkl .pickle .joblib "},
    {"an ORC file", kExport, "ORC", " .orc "},
    {"an Avro file", kExport, "Obj\x01", ""},
    {"a TFRecord file", kExport, "", " .tfrecord .tfrecords ", is_tfrecord},
    {"a Hadoop SequenceFile", kExport, "SEQ\x06", ""},
    {"a Feather file of version 1", "save it as version 2, which is Arrow", "FEA1", ""},
    {"encrypted Parquet", kExport, "PARE", ""},
    {"MessagePack (msgpack) data", kExport, "", " .msgpack .mpk "},
    {"a Mosaic MDS shard", kExport, "", " .mds "},
    {"a Lance file", kExport, "", " .lance "},
    {"BSON or CBOR data", kExport, "\xD9\xD9\xF7", " .bson .cbor "},
    {"data of R, MATLAB, SPSS, Stata or SAS", kExport, "RDX2\nX\n|RDX3\nX\n|X\n\0\0\0"sv,
     " .rds .mat .sav .dta .sas7bdat "},
    {"a safetensors file of weights", kLeaveOut, "@@@@\0\0\0\0{\""sv, " .safetensors "},
    {"a GGUF model", kLeaveOut, "GGUF", " .gguf "},
    {"a model", kLeaveOut, "", " .onnx .pb .model .pt .pth .ckpt .tflite "},
    {"the index (.idx) of a token dataset", kDecode, "MMIDIDX\0|TNTIDX\0"sv, ""},
    {"a token dataset of llm.c", kDecode, "\x88\xD8\x34\x01|\xA1\xD9\x34\x01", ""},
    {"binary data (.bin), such as token ids", kDecode, "", " .bin "},
};
// clang-format on

/// Text may start with "ORC" or "GIF89a" too, so a magic that could be text needs more evidence.
bool starts_with_magic(const InputOptions& options, std::string_view head, std::string_view magic) {
  constexpr size_t kEvidence = 64;
  const auto fits = [](char wanted, char byte) { return wanted == '@' || wanted == byte; };
  if (head.size() < magic.size() || !std::equal(magic.begin(), magic.end(), head.begin(), fits))
    return false;
  const bool speaks_for_itself = magic.size() > 2 && utf8::find_invalid(magic) != magic.npos;
  return speaks_for_itself || magic[0] == '\x7F' ||
         has_controls(options, head.substr(0, kEvidence));
}

bool has_foreign_magic(const InputOptions& options, const ForeignFormat& format,
                       std::string_view head) {
  for (std::string_view rest = format.magics; !rest.empty();) {
    const std::string_view magic = rest.substr(0, rest.find('|'));
    if (starts_with_magic(options, head, magic)) return true;
    rest.remove_prefix(std::min(magic.size() + 1, rest.size()));
  }
  return format.recognises != nullptr && format.recognises(head);
}

/// Enough to believe a name by. That alone is not, as train.br may well be Breton.
bool is_plainly_binary(const InputOptions& options, const std::filesystem::path& name,
                       std::string_view head) {
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) return false;
  const bool is_invalid = has_invalid_utf8(head, true);
  if (has_controls(options, is_invalid ? head : head.substr(0, 64))) return true;
  // A short value in these formats has no control byte.
  const std::filesystem::path outer = name.extension();
  if (is_invalid && (outer == ".cbor" || outer == ".msgpack")) return true;
  const std::filesystem::path inner = name.stem().extension();
  return is_invalid &&
         (inner == ".jsonl" || inner == ".json" || inner == ".txt" || inner == ".csv");
}

}  // namespace

bool has_controls(const InputOptions& options, std::string_view bytes) {
  return count_controls(options, bytes) > 0;
}

bool has_many_controls(const InputOptions& options, std::string_view bytes) {
  // One random byte in ten is such a control.
  constexpr size_t kFewest = 4;
  constexpr size_t kBytesForEach = 32;
  return count_controls(options, bytes) >= std::max(kFewest, bytes.size() / kBytesForEach);
}

bool has_invalid_utf8(std::string_view bytes, bool is_cut) {
  constexpr size_t kLongestCharacter = 4;
  const size_t invalid = utf8::find_invalid(bytes);
  return invalid != bytes.npos && (!is_cut || invalid + kLongestCharacter <= bytes.size());
}

std::string describe_foreign_format(const InputOptions& options, const std::string& name,
                                    std::string_view head, std::string_view how_to_choose) {
  const auto describe = [&](const ForeignFormat& format) {
    std::string advice(format.advice);
    if (format.advice == kLeaveOut) advice += fmt::format(", or {}", how_to_choose);
    return fmt::format("{}, which is no text; {}", format.name, advice);
  };
  for (const ForeignFormat& format : kForeignFormats) {
    if (has_foreign_magic(options, format, head)) return describe(format);
  }
  const std::string extension = ' ' + std::filesystem::path(name).extension().native() + ' ';
  for (const ForeignFormat& format : kForeignFormats) {
    const bool is_named = format.extensions.find(extension) != std::string_view::npos;
    if (is_named && is_plainly_binary(options, name, head)) return describe(format);
  }
  return "";
}

}  // namespace tokmill
