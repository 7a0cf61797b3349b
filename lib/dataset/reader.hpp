#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/dataset/index.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/os/file.hpp"

namespace tokmill {

/// Reads a dataset in any index format, whichever tool made it, in bounded memory. A damaged
/// one gives an Error. Safe from several threads.
class DatasetReader {
 public:
  struct Sequence {
    uint64_t offset;  ///< In bytes.
    uint32_t length;  ///< In ids.
  };

  /// `prefix` may also be the path of one of the dataset's files.
  explicit DatasetReader(const std::string& prefix);

  /// Of files that have other names.
  DatasetReader(std::string prefix, File index, File data);

  const std::string& prefix() const { return prefix_; }
  const IndexLayout& layout() const { return layout_; }
  const File& index() const { return index_; }
  const File& data() const { return data_; }
  uint64_t data_size() const { return data_size_; }

  /// Visits the sequences in [first, last), each checked to lie within the data.
  void for_each_sequence(uint64_t first, uint64_t last,
                         const std::function<void(Sequence)>& visit) const;

  /// What one thread has read of the data.
  struct Window {
    Buffer<char> bytes;
    uint64_t offset = 0;
  };

  /// It reads ahead while reads are in order. Valid until the window is used again.
  std::string_view read_bytes(uint64_t offset, size_t size, Window& window) const;
  /// Appends to `to`, and does not read ahead.
  void append_bytes(uint64_t offset, size_t size, Buffer<char>& to) const;
  /// Throws the Error for data that does not have the size which the index gives it.
  [[noreturn]] void fail_size(uint64_t expected) const;

  /// `ids` has a place for each.
  void read_ids(Sequence sequence, std::span<int64_t> ids, Window& window) const;
  /// Replaces what `ids` holds.
  void read_ids(Sequence sequence, std::vector<int64_t>& ids) const {
    Window window;
    ids.resize(sequence.length);
    read_ids(sequence, ids, window);
  }

 private:
  std::string prefix_;
  File index_;
  File data_;
  IndexLayout layout_;
  uint64_t data_size_;
};

/// Whether it has an index or a manifest.
bool holds_dataset(const std::string& prefix);

/// Whether a run has begun to write ids there.
bool has_temporary_ids(const std::string& prefix);

/// A message about the run that has begun to write this prefix. Empty if there is no sign of one.
std::string describe_unfinished(const std::string& prefix);

/// The prefix that a path is, or that it names a file of. With `whole`, the files of the layers
/// beside a dataset count as its own.
std::string prefix_of(const std::string& path, bool whole = false);

/// Throws an Error if the format does not say where sequences begin.
void check_has_index(const std::string& prefix, DatasetFormat format);

/// Nothing if the dataset has no manifest. Throws an Error for one that cannot be read.
std::optional<Manifest> read_manifest(const std::string& prefix);

}  // namespace tokmill
