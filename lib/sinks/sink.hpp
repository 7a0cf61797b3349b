#pragma once

#include <mutex>

#include "formats/dataset/manifest.hpp"
#include "lib/io/checksum.hpp"
#include "lib/io/publisher.hpp"
#include "lib/sinks/part.hpp"

namespace tokmill {

/// What a sink gathers of small things before it writes them.
constexpr size_t kSinkBlock = size_t{256} << 10;

/// The files of a sink's folder. Safe from several threads.
class SinkFolder {
 public:
  /// Written from front to back, by one thread.
  class Writer {
   public:
    Writer(SinkFolder& folder, std::string suffix, Publisher::Role role = Publisher::Role::kData);

    void append(std::string_view bytes);
    void close();

   private:
    SinkFolder& folder_;
    std::string suffix_;
    OutputFile* file_;
    Checksum written_;
  };

  explicit SinkFolder(Publisher& publisher) : publisher_(publisher) {}

  void add_file(std::string suffix, std::string_view text, Publisher::Role role);
  /// Those that are closed. The files of one kind are in the order of their numbers.
  std::vector<Manifest::Output> list() const;

 private:
  std::mutex mutex_;  // Guards both below.
  Publisher& publisher_;
  std::vector<Manifest::Output> closed_;
};

/// A trainer's format. It is given a dataset in parts, each of which becomes files of its own.
class Sink {
 public:
  /// How large a part may grow, unless one document or row is larger.
  struct Room {
    uint64_t ids;
    uint64_t ids_a_row = 1;  ///< What a sequence takes of that by itself.
    bool has_rows = false;   ///< Each sequence stands alone, so a part may end within a document.
  };

  virtual ~Sink() = default;

  virtual Room room() const = 0;
  /// It is called on many threads. `suffix` is that of the part's main file.
  virtual void write_part(Part& part, const std::string& suffix, SinkFolder& folder) const = 0;
  /// Adds any files that tell of all parts. `written` are theirs.
  virtual void finish(std::span<const PartExtent> /*parts*/,
                      std::span<const Manifest::Output> /*written*/, SinkFolder& /*folder*/) const {
  }
};

/// What a sink knows of the whole dataset.
struct SinkSettings {
  DatasetFormat format;
  IdType type;
  bool has_mask = false;
  bool is_packed = false;
  bool is_padded = false;
  std::string tokenizer;  ///< Its name.
};

/// For `hf` and `parquet`. Throws an Error if Arrow is not installed.
std::unique_ptr<Sink> table_sink(const SinkSettings& settings);
std::unique_ptr<Sink> mds_sink(const SinkSettings& settings);
/// For `datatrove` and `olmo`.
std::unique_ptr<Sink> array_sink(const SinkSettings& settings);

}  // namespace tokmill
