#pragma once

#include <list>
#include <string>

#include "lib/compat/fairseq/preprocess.hpp"
#include "lib/encode/tokenize.hpp"
#include "lib/io/remote/remotes.hpp"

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

struct FairseqSplit {
  std::string name;
  std::string prefix;  ///< Of its inputs.
};

std::vector<FairseqSplit> splits_of(const FairseqOptions& options);

/// Finds inputs, on the disk or by their URLs.
class FairseqInputs {
 public:
  explicit FairseqInputs(const RunOptions& run) : remotes_(run) {}

  /// The path, or if only a compressed file of that name exists, that file's. Nothing if neither
  /// does.
  std::optional<std::string> find(const std::string& path);
  /// Throws an Error if there is no such input.
  Input open(const std::string& path);

 private:
  const std::shared_ptr<const RemoteFile>& find_remote(const std::string& url);

  Remotes remotes_;
  std::map<std::string, std::shared_ptr<const RemoteFile>> found_;  // So that all see one version.
};

InputOptions line_options(const FairseqOptions& options);

/// A run's outputs. None is published before all are written, or a failure could leave new
/// datasets beside an old dictionary.
class FairseqOutputs {
 public:
  FairseqOutputs(const FairseqOptions& options, const RunOptions& run)
      : options_(options), run_(run) {}

  /// No output may replace it.
  void spare(const Input& input) { inputs_.push_back(input); }

  /// A dataset with a sequence for each line. `type` is for the mmap format. A checkpoint is
  /// used only if it has the same `source_identity`.
  TokenCounts write_lines(const Input& input, const std::string& prefix, IdType type,
                          const std::function<std::unique_ptr<IdSource>()>& make_source,
                          const Json& source_identity);

  /// Runs for several language pairs may share a file, so this waits for any other that holds it.
  void write_file(const std::string& path, Publisher::Role role,
                  const std::function<void(OutputFile&)>& write);

  /// In the order written.
  void publish();
  /// After a failure that a rerun would meet again: nothing is kept for resuming.
  void give_up();

 private:
  Publisher& start(const std::string& prefix, Publisher::Options options);

  const FairseqOptions& options_;
  const RunOptions& run_;
  std::vector<Input> inputs_;
  std::list<Publisher> publishers_;
};

}  // namespace tokmill
