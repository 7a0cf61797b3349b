#include "lib/corpus/archive_members.hpp"

#include <filesystem>

#include "formats/base/strings.hpp"
#include "lib/corpus/companions.hpp"
#include "lib/corpus/detection.hpp"

namespace tokmill {
namespace {

/// The path without any "./" or "/" in front. Nothing if it, or a folder above it, is hidden.
std::optional<std::string> visible_path(const std::string& path) {
  std::vector<std::string> names;
  for (const std::filesystem::path& name : std::filesystem::path(path).relative_path()) {
    if (name.empty() || name == ".") continue;
    if (name != ".." && name.native().starts_with('.')) return std::nullopt;
    names.push_back(name);
  }
  return join(names, "/");
}

}  // namespace

ArchiveMembers::ArchiveMembers(const InputOptions& options, const Input& archive,
                               std::unique_ptr<Stream> stream)
    : options_(options),
      name_(archive.name()),
      datasets_(options),
      is_in_folder_(archive.in_folder),
      has_records_(archive.role == Input::Role::kSuspect || asks_for_records(options)) {
  levels_.push_back({std::make_unique<TarReader>(std::move(stream), name_),
                     archive.path == "-" ? name_ : archive.path, "",
                     archive.in_folder && !options.include.empty()});
}

std::optional<ArchiveMembers::Member> ArchiveMembers::next() {
  while (true) {
    if (ahead_.empty()) look_ahead();
    if (ahead_.empty()) break;
    Member member = std::move(ahead_.front());
    ahead_.pop_front();
    if (datasets_.is_notes(member.input.path)) continue;
    has_members_ = true;
    assign_role(member);
    datasets_.settle(member.input);
    return member;
  }
  datasets_.check_complete();
  check_not_empty();
  return std::nullopt;
}

void ArchiveMembers::assign_role(Member& member) const {
  if (member.input.role == Input::Role::kIgnored || member.is_chosen || means_all_files(options_))
    return;
  if (has_records_ && member.is_companion) {
    member.input.ignore(kAboutTheData);
  } else if (has_records_ || member.is_companion) {
    member.input.role = Input::Role::kSuspect;
  }
}

void ArchiveMembers::check_not_empty() const {
  if (has_members_) return;
  throw Error("{}: the tar archive holds no file{}{}", name_,
              options_.include.empty() ? "" : " that --include matches",
              has_hidden_files_
                  ? ", apart from hidden ones, whose name or folder starts with a dot; "
                    "to read those, unpack the archive and name them or their folder"
                  : "");
}

/// A README tends to come before the files that tell whether it is data, so it waits for one. A
/// dataset_info.json likewise waits for the state.json beside it.
void ArchiveMembers::look_ahead() {
  constexpr size_t kMostWaiting = 16;
  constexpr size_t kLargestWaiting = size_t{256} << 10;
  while (ahead_.size() < kMostWaiting) {
    std::optional<Member> found = find_member();
    if (!found) return;
    Member& member = ahead_.emplace_back(std::move(*found));
    if (member.stream == nullptr) continue;
    const bool is_records = is_named_records(options_, member.input.path);
    if (!member.is_companion) {
      has_records_ |= is_records;
      return;
    }
    if (has_records_ && !is_saved_notes(member.input.path)) return;
    const std::string contents = peek(member.stream, kLargestWaiting);
    if (contents.size() == kLargestWaiting) {
      has_records_ |= is_records;  // A cache-*.arrow file is a sign of the data that it came from.
      return;
    }
    member.stream = memory_stream(contents);
  }
}

/// False if the file is not such notes. The stream then still gives all of it.
bool ArchiveMembers::read_saved_notes(const std::string& path, uint64_t size,
                                      std::unique_ptr<Stream>& stream) {
  if (!is_saved_notes(path) || size > kLargestSavedNotes) return false;
  return datasets_.read_notes(path, peek(stream, size));
}

std::optional<ArchiveMembers::Member> ArchiveMembers::find_member() {
  while (!levels_.empty()) {
    const std::optional<TarReader::Entry> entry = levels_.back().reader->next();
    if (!entry) {
      if (levels_.size() == 1) consumed_before_end_ = consumed_so_far();
      levels_.pop_back();
      continue;
    }
    std::optional<Member> member = open_entry(*entry);
    if (member) return member;
  }
  return std::nullopt;
}

/// Nothing if the entry is passed over in silence, or is an archive, which is then entered.
std::optional<ArchiveMembers::Member> ArchiveMembers::open_entry(const TarReader::Entry& entry) {
  using Kind = TarReader::Entry::Kind;
  const Level& level = levels_.back();
  const std::optional<std::string> path = visible_path(entry.path);
  if (entry.kind == Kind::kFolder) return std::nullopt;
  if (!path) {
    has_hidden_files_ = true;
    return std::nullopt;
  }
  const std::string full_path = level.path + '/' + *path;
  datasets_.note_entry(full_path);
  std::unique_ptr<Stream> contents = level.reader->contents();
  if (entry.kind == Kind::kFile && read_saved_notes(full_path, entry.size, contents))
    return std::nullopt;

  const std::string relative = level.relative + *path;
  const bool included = level.is_chosen || is_included(options_, relative);
  const bool may_be_archive = is_named_archive(*path) || is_named_compressed(*path);
  if (!included && !(entry.kind == Kind::kFile && may_be_archive)) return std::nullopt;

  Member member{{full_path, {.is_regular = true, .size = entry.size}, true}};
  member.input.in_found_archive = is_in_folder_;
  member.is_chosen = included && !options_.include.empty();
  if (entry.kind != Kind::kFile) {
    member.input.ignore(entry.kind == Kind::kLink
                            ? "left out, as it is a link; tar -h --hard-dereference stores the file"
                            : kNoRegularFile);
    return member;
  }
  member.stream = std::move(contents);
  const std::string raw_head = peek(member.stream, kHeadSize);
  if (included) check_not_stub(options_, member.input, raw_head);
  member.was_compressed = is_compressed(raw_head);
  if (member.was_compressed)
    member.stream = decompress(std::move(member.stream), member.input.name());
  const std::string head = peek(member.stream, kHeadSize);
  if (!is_archive(*path, head)) {
    member.is_companion = is_companion(*path);
    return included ? std::optional(std::move(member)) : std::nullopt;
  }
  if (levels_.size() == kMostNesting) {
    throw Error("{}: tar archives may nest only {} deep; unpack the outer ones",
                member.input.name(), kMostNesting);
  }
  levels_.push_back({std::make_unique<TarReader>(std::move(member.stream), member.input.name()),
                     member.input.path, relative + '/', member.is_chosen});
  return std::nullopt;
}

}  // namespace tokmill
