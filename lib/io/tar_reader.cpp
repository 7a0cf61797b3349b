#include "lib/io/tar_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/os/lazy_library.hpp"

namespace tokmill {
namespace {

constexpr size_t kTarBlock = 512;

struct Libarchive {
  LazyLibrary library{{"libarchive.so.13", "libarchive.so"},
                      "reading a tar archive needs libarchive; install it (on Debian or Ubuntu, "
                      "libarchive13), or unpack the archive"};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TOKMILL_ARCHIVE_FUNCTION(name) \
  decltype(&archive_##name) name = library.find<decltype(archive_##name)>("archive_" #name)
  // NOLINTEND(bugprone-macro-parentheses)
  TOKMILL_ARCHIVE_FUNCTION(read_new);
  TOKMILL_ARCHIVE_FUNCTION(read_free);
  TOKMILL_ARCHIVE_FUNCTION(read_support_format_tar);
  TOKMILL_ARCHIVE_FUNCTION(read_set_options);
  TOKMILL_ARCHIVE_FUNCTION(read_open);
  TOKMILL_ARCHIVE_FUNCTION(read_next_header);
  TOKMILL_ARCHIVE_FUNCTION(read_header_position);
  TOKMILL_ARCHIVE_FUNCTION(read_data);
  TOKMILL_ARCHIVE_FUNCTION(filter_bytes);
  TOKMILL_ARCHIVE_FUNCTION(error_string);
  TOKMILL_ARCHIVE_FUNCTION(entry_pathname);
  TOKMILL_ARCHIVE_FUNCTION(entry_filetype);
  TOKMILL_ARCHIVE_FUNCTION(entry_hardlink);
  TOKMILL_ARCHIVE_FUNCTION(entry_size);
#undef TOKMILL_ARCHIVE_FUNCTION
  decltype(&archive_errno) error_number = library.find<decltype(archive_errno)>("archive_errno");
};

const Libarchive& libarchive() {
  static const Libarchive kLibrary;
  return kLibrary;
}

archive* new_tar_archive(const std::string& name) {
  archive* reader = with_place(name, [] { return libarchive().read_new(); });
  if (reader == nullptr) throw std::bad_alloc();
  return reader;
}

TarReader::Entry::Kind kind_of_entry(archive_entry* entry) {
  using Kind = TarReader::Entry::Kind;
  if (libarchive().entry_hardlink(entry) != nullptr) return Kind::kLink;
  switch (libarchive().entry_filetype(entry)) {
    case AE_IFREG: return Kind::kFile;
    case AE_IFDIR: return Kind::kFolder;
    case AE_IFLNK: return Kind::kLink;
    default: return Kind::kSpecial;
  }
}

/// The oldest archives have no magic. A header holds the sum of its bytes, in octal, in a field
/// that itself counts as spaces.
bool has_tar_checksum(std::string_view header) {
  constexpr size_t kFieldAt = 148;
  constexpr size_t kFieldSize = 8;
  std::string summed(header);
  summed.replace(kFieldAt, kFieldSize, kFieldSize, ' ');
  uint32_t sum = 0;
  for (const char byte : summed) sum += uint8_t(byte);
  const std::string_view field = header.substr(kFieldAt, kFieldSize);
  const size_t end = field.find('\0');
  return end != field.npos && parse_integer<uint32_t>(trim(field.substr(0, end)), 8) == sum;
}

}  // namespace

bool is_tar(std::string_view head) {
  if (head.size() > 262 && head[256] == '\0' && head.substr(257, 5) == "ustar") return true;
  return head.size() >= kTarBlock && has_tar_checksum(head.substr(0, kTarBlock));
}

class TarReader::Contents final : public Stream {
 public:
  explicit Contents(TarReader& reader) : reader_(reader) {}

  size_t read(std::span<char> to) override {
    size_t done = 0;
    while (done < to.size() && !is_read_) {
      const ssize_t size =
          libarchive().read_data(reader_.archive_.get(), &to[done], to.size() - done);
      if (size < 0) reader_.fail();
      is_read_ = size == 0;
      done += size_t(size);
    }
    return done;
  }
  uint64_t consumed() const override { return reader_.consumed(); }

 private:
  TarReader& reader_;
  bool is_read_ = false;
};

TarReader::TarReader(std::unique_ptr<Stream> stream, std::string name)
    : stream_(std::move(stream)),
      name_(std::move(name)),
      archive_{new_tar_archive(name_), libarchive().read_free} {
  const Libarchive& api = libarchive();
  api.read_support_format_tar(archive_.get());
  // Otherwise what follows an end marker would be dropped, and a checksum there never be checked.
  if (api.read_set_options(archive_.get(), "tar:read_concatenated_archives") != ARCHIVE_OK) fail();
  if (api.read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
}

std::optional<TarReader::Entry> TarReader::next() {
  const Libarchive& api = libarchive();
  archive_entry* entry = nullptr;
  const int status = api.read_next_header(archive_.get(), &entry);
  if (status == ARCHIVE_EOF) {
    // libarchive is content with data that stops between two entries.
    const int64_t marker_size =
        api.filter_bytes(archive_.get(), 0) - api.read_header_position(archive_.get());
    if (marker_size < int64_t{kTarBlock}) fail();
    return std::nullopt;
  }
  // It warns of a name that the locale cannot spell, and gives its bytes as they are.
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
  const char* path = api.entry_pathname(entry);
  return Entry{path != nullptr ? path : "", kind_of_entry(entry), uint64_t(api.entry_size(entry))};
}

std::unique_ptr<Stream> TarReader::contents() { return std::make_unique<Contents>(*this); }

ssize_t TarReader::supply(archive* /*reader*/, void* self, const void** bytes) noexcept {
  constexpr size_t kBlock = size_t{64} << 10;
  TarReader& reader = *static_cast<TarReader*>(self);
  try {
    reader.block_.clear();
    reader.has_ended_ = reader.stream_->append_to(reader.block_, kBlock) == 0;
  } catch (...) {
    reader.failure_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
  *bytes = reader.block_.data();
  return ssize_t(reader.block_.size());
}

void TarReader::fail() const {
  if (failure_) std::rethrow_exception(failure_);
  if (libarchive().error_number(archive_.get()) == ENOMEM) throw std::bad_alloc();
  if (has_ended_)
    throw Error("{}: the tar archive is cut short; copy or download the file again", name_);
  const char* cause = libarchive().error_string(archive_.get());
  throw Error("{}: the tar archive is damaged: {}", name_,
              cause != nullptr ? cause : "invalid data");
}

}  // namespace tokmill
