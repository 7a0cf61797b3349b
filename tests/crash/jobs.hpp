#pragma once

#include <fstream>

#include "lib/compat/fairseq/preprocess.hpp"
#include "lib/compat/megatron/preprocess.hpp"
#include "lib/encode/encode.hpp"
#include "lib/learn/phrases.hpp"
#include "lib/learn/train.hpp"
#include "lib/learn/vocab.hpp"
#include "lib/transform/curate/decontaminate.hpp"
#include "lib/transform/curate/dedup.hpp"
#include "lib/transform/curate/mix.hpp"
#include "lib/transform/curate/select.hpp"
#include "lib/transform/merge.hpp"
#include "lib/transform/pack.hpp"
#include "lib/transform/shuffle.hpp"
#include "lib/transform/split.hpp"

/// Every job that writes files, on inputs that take few operations.
namespace tokmill::test {

/// A job that can replace what it made of other inputs.
struct CrashJob {
  std::string name;
  /// Reads the files that start with `input`, and writes into the folder `output`.
  std::function<void(const std::string& input, const std::string& output, const RunOptions&)> run;
  bool resumes = false;
  /// It starts in an empty folder, and is not run again once it has finished.
  bool refuses_to_replace = false;
};

using Path = const std::string&;

constexpr uint64_t kTinyChunk = 16;

inline InputOptions records_of(Path input) {
  return {.paths = {input + ".jsonl"}, .on_error = OnError::kSkip, .chunk_size = kTinyChunk};
}

inline void encode_indexed(Path input, Path prefix, const RunOptions& run) {
  encode({.input = records_of(input),
          .tokens = {.tokenizer = {"bytes"}},
          .prefix = prefix,
          .offsets = true},
         run);
}

inline void encode_numbered(Path input, Path output, const RunOptions& run) {
  encode({.input = records_of(input),
          .tokens = {.tokenizer = {"bytes"}},
          .prefix = output + "/d",
          .format = DatasetFormat::kLlmc,
          .ids_per_file = 12},
         run);
}

inline void encode_to_folder(Path input, Path output, const RunOptions& run) {
  encode({.input = records_of(input),
          .tokens = {.tokenizer = {"bytes"}},
          .prefix = output + "/d",
          .format = DatasetFormat::kMds,
          .ids_per_file = 12},
         run);
}

inline void split_in_two(Path input, Path output, const RunOptions& run) {
  const SplitShare shares[] = {{"a", 1}, {"b", 1}};
  split({.source = input, .prefix = output + "/d"}, {{std::begin(shares), std::end(shares)}}, run);
}

inline void find_and_join_phrases(Path input, Path output, const RunOptions& run) {
  write_phrases({.common = {records_of(input), output + "/phrases.txt"},
                 .settings = {.min_count = 1, .threshold = 0.1},
                 .joined = output + "/joined.txt"},
                run, nullptr);
}

inline void preprocess_for_fairseq(Path input, Path output, bool has_dictionaries,
                                   const RunOptions& run) {
  const std::string dictionary = has_dictionaries ? input + ".dict" : "";
  fairseq_preprocess({.source = {"de", dictionary},
                      .target = {"en", dictionary},
                      .train_prefix = input,
                      .folder = output,
                      .chunk_size = kTinyChunk},
                     run, [](const std::string& /*line*/) {});
}

inline void preprocess_for_megatron(Path input, Path output, const RunOptions& run) {
  megatron_preprocess(
      {.input = input + ".ids.jsonl",
       .keys = {"a", "b"},
       .output_prefix = output + "/d",
       .tokenizer = {.type = MegatronTokenizerOptions::Type::kNull, .vocabulary_size = 100},
       .chunk_size = kTinyChunk},
      run);
}

inline std::vector<CrashJob> crash_jobs() {
  using Run = const RunOptions&;
  return {
      {"encode", [](Path in, Path out, Run run) { encode_indexed(in, out + "/d", run); }, true},
      {"encode to numbered files", encode_numbered, true},
      {"encode to a folder", encode_to_folder, true},
      {"merge",
       [](Path in, Path out, Run run) {
         merge({{in, in}, out + "/d"}, run);
       }},
      {"convert",
       [](Path in, Path out, Run run) {
         convert({{in}, out + "/d", DatasetFormat::kNpy, std::nullopt, 12}, run);
       }},
      {"shuffle",
       [](Path in, Path out, Run run) {
         shuffle({in, out + "/d"}, 1, run);
       }},
      {"split", split_in_two},
      {"pack",
       [](Path in, Path out, Run run) {
         pack({{in, out + "/d"}, 8}, run);
       }},
      {"select",
       [](Path in, Path out, Run run) {
         select_documents({.common = {in, out + "/d"}, .tokens = 9}, run);
       }},
      {"dedup",
       [](Path in, Path out, Run run) {
         dedup({.paths = {in, in}, .prefix = out + "/d", .threshold = 0.75}, run);
       }},
      {"decontaminate",
       [](Path in, Path out, Run run) {
         decontaminate({{in, out + "/d"}, {.paths = {in + ".against"}}, 1}, run);
       }},
      {"mix",
       [](Path in, Path out, Run run) {
         mix({{{in, 1}}, out + "/d"}, run);
       }},
      {"vocab",
       [](Path in, Path out, Run run) {
         write_vocab({{records_of(in), out + "/dict.txt"}}, run, nullptr);
       }},
      {"phrases", find_and_join_phrases},
      {"train",
       [](Path in, Path out, Run run) {
         train({{records_of(in), out + "/tokenizer.json"}, 260}, run, nullptr);
       }},
      {"fairseq-preprocess",
       [](Path in, Path out, Run run) { preprocess_for_fairseq(in, out, false, run); }, true, true},
      {"fairseq-preprocess with given dictionaries",
       [](Path in, Path out, Run run) { preprocess_for_fairseq(in, out, true, run); }, true},
      {"megatron-preprocess", preprocess_for_megatron, true},
  };
}

/// In two versions: FOLDER/old.* and FOLDER/new.*.
inline void write_crash_inputs(const std::string& folder) {
  const auto write = [&](const char* name, const char* text) {
    std::ofstream(folder + '/' + name) << text;
  };
  // The old text is the longer, so that some of its numbered files have no successor.
  write("old.jsonl", R"({"text": "an old text an old text, which is longer"}
{"text": "than"}
{"text": "the"}
{"text": "other"})");
  write("new.jsonl", R"({"text": "a b a b"}
broken
{"text": ["and", "more"]}
{"text": null}
{"text": "corpus"})");
  write("old.ids.jsonl", R"({"a": "9", "b": "8 7"})");
  write("new.ids.jsonl", R"({"a": "1 2", "b": "3"}
{"a": "4", "b": "5 6"})");
  write("old.against", "than\n");
  write("new.against", "corpus\n");
  write("old.de", "alt\n");
  write("old.en", "old\n");
  write("old.dict", "alt 1\nold 1\n");
  write("new.de", "ein ganz neuer Text\nneuer\n");
  write("new.en", "a wholly new text\nnew\n");
  write("new.dict", "neuer 2\nnew 2\nText 1\n");
  for (const char* version : {"/old", "/new"})
    encode_indexed(folder + version, folder + version, {});
}

}  // namespace tokmill::test
