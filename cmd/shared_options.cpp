#include "cmd/shared_options.hpp"

#include "cmd/numbers.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "lib/io/transcoding.hpp"

namespace tokmill::cmd {
namespace {

/// A shell makes line feeds hard to type, and NUL impossible.
std::string unescape(std::string_view text) {
  constexpr std::string_view kLetters = "nrtf0\\";
  constexpr std::string_view kMeanings("\n\r\t\f\0\\", 6);
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t known =
        text[i] == '\\' && i + 1 < text.size() ? kLetters.find(text[i + 1]) : text.npos;
    out += known == text.npos ? text[i] : kMeanings[known];
    i += known != text.npos;
  }
  return out;
}

Option separator_option(InputOptions& options) {
  return {"--doc-separator", "STRING", R"(Documents in plain text end at this; \n, \t and \0 work)",
          [&options](const std::string& value) {
            if (value.empty() || utf8::find_invalid(value) != value.npos) {
              throw UsageError("the separator must be valid UTF-8, and not empty");
            }
            if (options.unit != DocumentUnit::kLine)
              throw UsageError("cannot be combined with --doc");
            options.unit = DocumentUnit::kSeparated;
            options.separator = unescape(value);
          }};
}

Option delimiter_option(InputOptions& options) {
  return {"--delimiter", "CHAR", "Between the fields of CSV (default: as in the header)",
          [&options](const std::string& value) {
            const std::string delimiter = value == "tab" ? "\t" : unescape(value);
            if (delimiter.size() != 1 || uint8_t(delimiter[0]) > 0x7F ||
                delimiter.find_first_of("\"\r\n") == 0)
              throw UsageError("it must be one ASCII character, and no quote or line break");
            options.delimiter = delimiter[0];
          }};
}

Option header_option(InputOptions& options) {
  return {"--header-line", "N", "Of CSV; with 0 there is none, and --key is 1, 2, ...",
          [&options](const std::string& value) {
            options.header_line = parse_integer<uint16_t>(value);
            if (!options.header_line) throw UsageError("{} is not a line number", quote(value));
          }};
}

}  // namespace

OptionGroup input_options(InputOptions& options) {
  return {
      "Input",
      {many(list("INPUT", "PATH", "Files, folders, or - for stdin; compressed or not",
                 options.paths)),
       text("--files-from", "LIST", "Also read the paths in this file, one a line",
            options.files_from),
       list("--include", "GLOB", "In folders, read only files that match; repeatable",
            options.include),
       choice("--input-format", "auto goes by extension, then by content", options.format,
              {{"auto", InputFormat::kAuto},
               {"text", InputFormat::kText},
               {"jsonl", InputFormat::kJsonl},
               {"json", InputFormat::kJson},
               {"csv", InputFormat::kCsv},
               {"tsv", InputFormat::kTsv},
               {"parquet", InputFormat::kParquet}}),
       {"--encoding", "NAME", "Such as latin-1 (default: UTF-8, or as a BOM says)",
        [&options](const std::string& name) { options.encoding = find_encoding(name); }},
       text("--key", "NAME", "The field or column (default: text); a.b nests", options.keys[0]),
       delimiter_option(options),
       header_option(options),
       flag("--no-quotes", "In CSV and TSV, a quote is just text", options.has_quotes, false),
       choice("--doc", "What a document is in plain text (default: line)", options.unit,
              {{"line", DocumentUnit::kLine},
               {"paragraph", DocumentUnit::kParagraph},
               {"file", DocumentUnit::kFile}}),
       separator_option(options),
       flag("--keep-empty", "Keep documents of zero bytes", options.keep_empty),
       choice("--on-error", "For a bad record or invalid UTF-8 (default: fail)", options.on_error,
              {{"fail", OnError::kFail}, {"skip", OnError::kSkip}, {"replace", OnError::kReplace}}),
       size("--max-record", "The largest record held in memory (default: 1G)", options.max_record,
            InputOptions::kRecordLimit),
       shard_size_option(options.shard_size)}};
}

OptionGroup token_options(TokenOptions& options) {
  return {
      "Tokens",
      {required(tokenizer_option(options.tokenizer)), pattern_option(options.pattern),
       flag("--append-eos", "End each document with the tokenizer's end token", options.append_eos),
       text("--eos-token", "TOKEN", "End each document with this token", options.eos_token),
       text("--bos-token", "TOKEN", "Begin each sequence with this token", options.bos_token),
       flag("--no-template", "Leave out what the tokenizer's template adds", options.use_template,
            false),
       choice("--special-tokens", "For one spelled in the text (default: match)",
              options.special_tokens,
              {{"match", SpecialTokens::kMatch},
               {"text", SpecialTokens::kText},
               {"error", SpecialTokens::kError}}),
       number("--max-length", "Cut documents into sequences of at most N ids", options.max_length,
              1, INT32_MAX),
       number("--stride", "How many ids those sequences overlap by", options.stride, 0,
              INT32_MAX)}};
}

OptionGroup memory_options(MemoryBudget& budget) {
  return {
      "Memory",
      {size("--memory",
            fmt::format("Use temporary files beyond this (default: {})", spell_size(budget.bytes)),
            budget.bytes, uint64_t{1} << 50),
       text("--temp-dir", "DIR", "Where those go (default: beside the output)", budget.folder)}};
}

OptionGroup unused_memory_options(MemoryBudget& budget) {
  OptionGroup group = memory_options(budget);
  group.options[0].help = "This command needs only a few MiB, whatever is allowed";
  group.options[1].help = "It needs no temporary files";
  return group;
}

Option tokenizer_option(std::string& name) {
  return text("-t,--tokenizer", "TOKENIZER",
              "A tokenizer file, a model folder, a hub name, or bytes", name);
}

Option pattern_option(std::string& pattern) {
  return text("--pattern", "REGEX", "How to split text, for a file that does not say", pattern);
}

Option workers_option(uint64_t& workers) {
  return number("--workers", "The most threads to use (default: the CPUs allowed)", workers, 0,
                INT32_MAX);
}

Option shard_size_option(uint64_t& bytes) {
  return size("--shard-size", "What a thread takes at a time; never changes output", bytes,
              uint64_t{32} << 20);
}

Option task_option(std::string& task) {
  return text("--task", "TASK", "The fairseq task, which may add symbols to the dictionary", task);
}

Option dataset_argument(std::string& prefix) {
  return required(text("PREFIX", "PATH", "The dataset: PREFIX.bin and PREFIX.idx", prefix));
}

}  // namespace tokmill::cmd
