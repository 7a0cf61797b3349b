#pragma once

#include <deque>

#include "lib/corpus/archived_datasets.hpp"
#include "lib/corpus/inputs.hpp"
#include "lib/io/tar_reader.hpp"

namespace tokmill {

/// Does for a tar archive what list_inputs() does for a folder, but as the archive goes by. It
/// enters the archives within it.
class ArchiveMembers {
 public:
  static constexpr size_t kMostNesting = 4;

  struct Member {
    Input input;                     ///< Its path is ARCHIVE/NAME.
    std::unique_ptr<Stream> stream;  ///< Decompressed. It can be read until next() is called.
    bool was_compressed = false;
    bool is_chosen = false;  ///< By --include.
    bool is_companion = false;
  };

  ArchiveMembers(const InputOptions& options, const Input& archive, std::unique_ptr<Stream> stream);

  /// Nothing at the end. Throws an Error if there was none at all.
  std::optional<Member> next();
  /// The warnings since the last call that are about no one member.
  std::vector<std::string> take_doubts() { return datasets_.take_doubts(); }
  /// As Stream::consumed().
  uint64_t consumed() const { return consumed_before_end_ + consumed_so_far(); }

 private:
  struct Level {
    std::unique_ptr<TarReader> reader;
    std::string path;
    std::string relative;  // Within the outermost archive, with a slash at the end.
    bool is_chosen;        // --include matched the archive itself, and so all that it holds.
  };

  uint64_t consumed_so_far() const { return levels_.empty() ? 0 : levels_[0].reader->consumed(); }
  std::optional<Member> find_member();
  std::optional<Member> open_entry(const TarReader::Entry& entry);
  bool read_saved_notes(const std::string& path, uint64_t size, std::unique_ptr<Stream>& stream);
  void look_ahead();
  void assign_role(Member& member) const;
  void check_not_empty() const;

  const InputOptions& options_;
  std::string name_;
  std::vector<Level> levels_;  // The innermost is the last.
  std::deque<Member> ahead_;   // All but the last are in memory.
  ArchivedDatasets datasets_;
  bool is_in_folder_;
  bool has_records_;
  bool has_hidden_files_ = false;
  bool has_members_ = false;
  uint64_t consumed_before_end_ = 0;
};

}  // namespace tokmill
