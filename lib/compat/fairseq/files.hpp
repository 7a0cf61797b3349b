#pragma once

#include <list>
#include <string>

#include "lib/compat/fairseq.hpp"
#include "lib/pipeline/tokenize.hpp"

/// How fairseq-preprocess names, reads and writes its files.
namespace tokmill {

/// `stem`, and a dot and the language if there is one.
std::string with_language(const std::string& stem, const std::string& language);
/// A language as Python prints it: "None" if it was not given.
std::string language_name(const std::string& language);
/// "SOURCE-TARGET"
std::string language_pair(const FairseqOptions& options);
std::string in_folder(const FairseqOptions& options, const std::string& name);
/// Of the dataset for a split such as "valid1".
std::string dataset_prefix(const FairseqOptions& options, const std::string& split,
                           const std::string& language);

/// The path, or if only a compressed file of that name exists, that file's. Nothing if neither
/// does.
std::optional<std::string> find_input(const std::string& path);
/// Throws an Error if there is no such input.
Input open_input(const std::string& path);

InputOptions line_options(const FairseqOptions& options);

/// A run's outputs. None is published before all are written, or a failure could leave new
/// datasets beside an old dictionary.
class FairseqOutputs {
 public:
  explicit FairseqOutputs(const FairseqOptions& options) : options_(options) {}

  /// A dataset with a sequence for each line. `type` is for the mmap format. A checkpoint is
  /// used only if it has the same `source_identity`.
  TokenCounts write_lines(const Input& input, const std::string& prefix, IdType type,
                          const std::function<std::unique_ptr<IdSource>()>& make_source,
                          const Json& source_identity, const RunOptions& run);

  /// Runs for several language pairs may share a file, so this waits for any other that holds it.
  void write_file(const std::string& path, const std::function<void(OutputFile&)>& write);

  /// In the order written.
  void publish() { publish_together(publishers_); }
  /// After an I/O error: the datasets that are already written need not be encoded again.
  void keep_for_resuming();

 private:
  Publisher& start(const std::string& prefix, bool waits);

  const FairseqOptions& options_;
  std::list<Publisher> publishers_;
};

}  // namespace tokmill
