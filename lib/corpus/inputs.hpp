#pragma once

#include <string>
#include <vector>

#include "formats/base/error.hpp"
#include "lib/corpus/options.hpp"
#include "lib/io/run_options.hpp"
#include "lib/io/source.hpp"

namespace tokmill {

class RemoteFile;

struct Input {
  enum class Role {
    kData,
    kSuspect,  ///< If it is plain text, it may well be about the data.
    kIgnored,
  };

  std::string path;   ///< "-" for the standard input. A URL is without its secrets.
  FileStatus status;  ///< As it was when listed. Not regular for a pipe.
  bool in_folder = false;
  Role role = Role::kData;
  /// The part to read, in bytes, as find_entrance() gives them. In plain text they are starts of
  /// records, and in a compressed file starts of frames. In Parquet they stand for the same
  /// fraction of the rows.
  uint64_t begin = 0;
  std::optional<uint64_t> end;
  std::string doubt;  ///< A warning to give when it is read, or left out.
  /// It is in an archive that was found in a folder, where --include cannot single it out.
  bool in_found_archive = false;
  std::string label;         ///< If it is a temporary file, the name of what it stands for.
  bool is_utf8 = false;      ///< Whatever encoding the options name.
  bool is_copied = false;    ///< Its ids come from an earlier dataset, so it is not read.
  std::string content_hash;  ///< If that has been asked for.
  std::shared_ptr<const RemoteFile> remote;
  std::function<SharedSource()> open_planned;  ///< Set while a job fetches it ahead.

  SharedSource open() const;
  Buffer<char> read_all() const;
  /// Where the part to read ends.
  uint64_t limit() const { return end.value_or(status.size); }
  bool is_read() const { return role != Role::kIgnored && !is_copied; }
  bool can_seek() const;
  /// It changes with the contents. Empty if there is no such thing.
  std::string version() const;

  std::string encoding(const InputOptions& options) const {
    return is_utf8 ? "" : options.encoding;
  }

  void ignore(std::string_view reason) {
    role = Role::kIgnored;
    doubt = reason;
  }

  const std::string& given_path() const { return label.empty() ? path : label; }
  /// For messages and results.
  std::string name() const { return path == "-" ? "<stdin>" : spell_name(given_path()); }
};

/// The files that the options name, in reading order. Throws an Error if one is missing, or if
/// there are none.
std::vector<Input> list_inputs(const InputOptions& options, const RunOptions& run = {});

/// Whether --include lets a file through, by its path within a folder or an archive.
bool is_included(const InputOptions& options, const std::string& relative);

/// For a message: how to read some files and not this one.
std::string_view advise_choosing(const Input& input);

/// Whether none is a pipe, so that all have a size and can be read again.
bool are_all_files(std::span<const Input> inputs);

/// Whether it can also be told if any has changed.
bool have_versions(std::span<const Input> inputs);

/// Throws an Error if a file no longer has the size and time of modification that it was listed
/// with.
void check_unchanged(const Input& input);

}  // namespace tokmill
