#pragma once

#include <string>
#include <vector>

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

/// Writes and publishes a dataset with a sequence for each line. `type` is for the mmap format.
TokenCounts write_lines(const FairseqOptions& options, const Input& input,
                        const std::string& prefix, IdType type,
                        const std::function<std::unique_ptr<IdSource>()>& make_source,
                        const RunOptions& run);

/// Publishes one file. Another run that is writing the same one is waited for.
void write_file(const std::string& path, const std::function<void(OutputFile&)>& write);

}  // namespace tokmill
