#include "lib/os/file.hpp"

#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <filesystem>
#include <system_error>

#include "formats/base/error.hpp"
#include "lib/os/environment.hpp"

namespace tokmill {
namespace {

FileStatus to_status(const struct stat& info) {
  const auto nanoseconds = [](timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
  return {S_ISREG(info.st_mode), S_ISDIR(info.st_mode),     uint64_t(info.st_size),   info.st_dev,
          info.st_ino,           nanoseconds(info.st_mtim), nanoseconds(info.st_ctim)};
}

bool names_stdin(std::string_view path) {
  return path == "-" || path == "/dev/stdin" || path == "/dev/fd/0" || path == "/proc/self/fd/0";
}

/// Calls `step(done)` until it has moved `size` bytes or moves none.
template <typename Step>
size_t transfer(size_t size, const File& file, std::string_view action, Step step) {
  size_t done = 0;
  while (done < size) {
    const ssize_t moved = step(done);
    if (moved == 0) break;
    if (moved < 0 && errno != EINTR) throw_errno(file.name(), action);
    if (moved > 0) done += size_t(moved);
  }
  return done;
}

}  // namespace

void throw_errno(std::string_view path, std::string_view action) {
  throw IoError("{}: cannot {}: {}", path, action, std::generic_category().message(errno));
}

std::optional<FileStatus> status_of(const std::string& path) {
  struct stat info {};
  if (stat(path.c_str(), &info) != 0) return std::nullopt;
  return to_status(info);
}

FileStatus status_of_stdin() {
  struct stat info {};
  return fstat(STDIN_FILENO, &info) == 0 ? to_status(info) : FileStatus();
}

File::File(std::string path, int flags)
    : name_(std::move(path)), descriptor_(open(name_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_errno(name_, (flags & O_CREAT) != 0 ? "create" : "open");
}

File::File(const std::string& path)
    : name_(path == "-" ? "<stdin>" : path),
      descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (names_stdin(path) && (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY) {
    close(descriptor_);
    throw Error("{}: the standard input is closed", name_);
  }
  if (descriptor_ < 0) throw_errno(name_, "open");
}

File File::temporary(const std::string& folder) {
  std::string path = folder + "/.tokmill-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) throw_errno(folder, "create a temporary file");
  unlink(path.c_str());
  return {descriptor, "a temporary file in " + folder};
}

File::File(File&& other) noexcept
    : name_(std::move(other.name_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

FileStatus File::status() const {
  struct stat info {};
  if (fstat(descriptor_, &info) != 0) throw_errno(name_, "examine");
  return to_status(info);
}

bool File::is_on_local_disk() const {
  constexpr int64_t kZfsMagic = 0x2FC12FC1;
  constexpr int64_t kLocal[] = {TMPFS_MAGIC,       EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC,
                                BTRFS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, kZfsMagic};
  return std::ranges::count(kLocal, file_system_magic()) > 0;
}

int64_t File::file_system_magic() const {
  struct statfs info {};
  return fstatfs(descriptor_, &info) == 0 ? info.f_type : 0;
}

bool File::is_in_memory() const {
  const int64_t magic = file_system_magic();
  return magic == TMPFS_MAGIC || magic == RAMFS_MAGIC;
}

uint64_t File::free_space() const {
  struct statfs info {};
  return fstatfs(descriptor_, &info) == 0 ? info.f_bavail * uint64_t(info.f_bsize) : 0;
}

size_t File::read(std::span<char> to) {
  return transfer(to.size(), *this, "read",
                  [&](size_t done) { return ::read(descriptor_, &to[done], to.size() - done); });
}

void File::read_at(uint64_t offset, std::span<char> to) const {
  const size_t size = transfer(to.size(), *this, "read", [&](size_t done) {
    return pread(descriptor_, &to[done], to.size() - done, off_t(offset + done));
  });
  if (size < to.size()) {
    throw Error("{}: the file ends before byte {}; did it shrink while it was read?", name_,
                offset + to.size());
  }
}

File File::created(const std::string& path) { return {path, O_WRONLY | O_CREAT | O_TRUNC}; }

File File::for_appending(const std::string& path) { return {path, O_WRONLY | O_CREAT | O_APPEND}; }

File File::for_locking(const std::string& path) { return {path, O_RDWR | O_CREAT | O_NOFOLLOW}; }

File::Lock File::lock(bool waits) const {
  if (flock(descriptor_, LOCK_EX | (waits ? 0 : LOCK_NB)) == 0) return Lock::kTaken;
  return errno == EWOULDBLOCK ? Lock::kBusy : Lock::kUnsupported;
}

bool File::discard(uint64_t offset, uint64_t size) const {
  return fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t(offset),
                   off_t(size)) == 0;
}

void File::clear() const {
  if (ftruncate(descriptor_, 0) != 0) throw_errno(name_, "write");
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
  const size_t size = transfer(bytes.size(), *this, "write", [&](size_t done) {
    return pwrite(descriptor_, &bytes[done], bytes.size() - done, off_t(offset + done));
  });
  if (size < bytes.size()) throw IoError("{}: cannot write: the device takes no more", name_);
}

void File::write_all_at(uint64_t offset, std::span<const std::string_view> pieces) const {
  std::vector<iovec> vectors;
  for (const std::string_view piece : pieces.first(std::min<size_t>(pieces.size(), IOV_MAX)))
    vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
  const ssize_t written = pwritev(descriptor_, vectors.data(), int(vectors.size()), off_t(offset));
  // The rest goes piece by piece, which also names any trouble.
  const uint64_t done = offset + uint64_t(std::max<ssize_t>(written, 0));
  for (const std::string_view piece : pieces) {
    const size_t skipped = std::clamp(done, offset, offset + piece.size()) - offset;
    write_at(offset + skipped, piece.substr(skipped));
    offset += piece.size();
  }
}

bool are_one_file(const std::string& a, const FileStatus& of_a, const std::string& b,
                  const FileStatus& of_b) {
  if (of_a.same_file(of_b)) return true;
  if (of_a.size != of_b.size || of_a.modified_ns != of_b.modified_ns) return false;
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::canonical(a, error);
  return !error && resolved == std::filesystem::canonical(b, error);
}

std::vector<std::string> suffixes_at(const std::string& prefix) {
  const std::filesystem::path folder = std::filesystem::path(prefix).parent_path();
  const std::string start = std::filesystem::path(prefix).filename();
  std::vector<std::string> suffixes;
  std::error_code none_there;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, none_there)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(start)) suffixes.push_back(name.substr(start.size()));
  }
  std::sort(suffixes.begin(), suffixes.end());
  return suffixes;
}

std::vector<std::string> expand_glob(const std::string& pattern) {
  if (pattern.find_first_of("*?[") == pattern.npos || status_of(pattern)) return {pattern};
  glob_t found{};
  std::vector<std::string> paths{pattern};
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::string absolute_path(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

std::string temporary_folder() { return environment("TMPDIR", "/tmp"); }

void try_to_remove(const char* path) noexcept { unlink(path); }

void create_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error("{}: cannot create the folder: {}", path, error.message());
}

std::string read_head(const std::string& path, size_t size) {
  const std::optional<FileStatus> status = status_of(path);
  if (!status || !status->is_regular) return "";
  std::string head(std::min<uint64_t>(status->size, size), '\0');
  File(path).read_at(0, head);
  return head;
}

Buffer<char> read_file(const std::string& path) {
  File file(path);
  Buffer<char> bytes;
  for (size_t wanted = file.status().size + 4096;; wanted = bytes.size()) {
    const size_t size = file.read({bytes.room_for(wanted), wanted});
    bytes.resize(bytes.size() + size);
    if (size < wanted) return bytes;
  }
}

}  // namespace tokmill
