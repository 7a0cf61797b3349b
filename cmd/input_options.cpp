#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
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

Option key_option(InputOptions& options) {
  Option option =
      text("--key", "NAME", "The field or column (default: text); a.b nests", options.keys[0]);
  option.set = [&options, set = option.set](const std::string& value) {
    set(value);
    options.has_chosen_key = true;
  };
  return option;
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

/// Its value is names with commas between them.
Option fields_option(std::string names, std::string help, std::vector<std::string>& fields) {
  const auto add = [&fields](const std::string& value) {
    for_each_line(replace_all(value, ",", "\n") + '\n', [&](std::string_view name, size_t) {
      if (trim(name).empty()) throw UsageError("{} has an empty name", quote(value));
      fields.emplace_back(trim(name));
    });
  };
  return {.names = std::move(names),
          .value_name = "A,B",
          .help = std::move(help),
          .set = add,
          .repeats = true};
}

/// Several must all hold.
Option where_option(FieldOptions& fields) {
  const auto add = [&filter = fields.filter](const std::string& expression) {
    const auto earlier = std::exchange(filter, std::make_shared<const Filter>(expression));
    if (earlier == nullptr) return;
    filter = std::make_shared<const Filter>(
        fmt::format("({}) and ({})", earlier->expression(), expression));
  };
  return {.names = "--where",
          .value_name = "EXPR",
          .help = R"(Keep records that pass, as in 'score >= 3 and lang == "en"')",
          .set = add,
          .repeats = true};
}

}  // namespace

Option encoding_option(std::string& encoding) {
  return {"--encoding", "NAME", "Such as latin-1 (default: UTF-8, or as a BOM says)",
          [&encoding](const std::string& name) { encoding = find_encoding(name); }};
}

Option keep_option(FieldOptions& fields) {
  Option option = fields_option("--keep", "The same, and these fields of its record", fields.kept);
  option.set = [add = option.set, &kept = fields.kept](const std::string& value) {
    add(value);
    for (const std::string& name : kept) {
      if (std::ranges::count(kept, name) > 1) throw UsageError("{} is named twice", quote(name));
    }
  };
  return option;
}

std::vector<Option> limit_options(LengthLimits& limits) {
  return {token_count("--min-tokens", "Keep documents of at least N tokens; 8K is 8192",
                      limits.least, LengthLimits::kNone, 1024, 0),
          token_count("--max-tokens", "Keep documents of at most N tokens", limits.most,
                      LengthLimits::kNone, 1024, 0)};
}

OptionGroup choosing_options(FieldOptions& fields, LengthLimits* limits) {
  OptionGroup group{
      "Choosing",
      {where_option(fields),
       fields_option("--join", "The text is these fields, in place of --key", fields.joined),
       {"--separator", "STRING", R"(Between those (default: \n\n))",
        [&fields](const std::string& value) {
          if (utf8::find_invalid(value) != value.npos) throw UsageError("it must be valid UTF-8");
          fields.separator = unescape(value);
        }}}};
  if (limits != nullptr)
    std::ranges::copy(limit_options(*limits), std::back_inserter(group.options));
  return group;
}

OptionGroup input_options(InputOptions& options) {
  return {"Input",
          {many(list("INPUT", "PATH", "Files, folders, tar archives, URLs, or - for stdin",
                     options.paths)),
           text("--files-from", "LIST", "Also read the paths in this file, one a line",
                options.files_from),
           list("--include", "GLOB", "In folders, read only files that match; repeatable",
                options.include),
           choice("--input-format", "auto goes by extension, then by content", options.format,
                  kInputFormats),
           encoding_option(options.encoding), key_option(options), delimiter_option(options),
           header_option(options),
           flag("--no-quotes", "In CSV and TSV, a quote is just text", options.has_quotes, false),
           flag("--backslash-escapes", R"(In CSV, quotes hold \" and \\, as Spark writes)",
                options.has_escapes),
           choice("--doc", "What a document is in plain text (default: line)", options.unit,
                  kDocumentUnits),
           separator_option(options),
           flag("--keep-empty", "Keep documents of zero bytes", options.keep_empty),
           choice("--on-error", "For a bad record or invalid UTF-8 (default: fail)",
                  options.on_error, kErrorTreatments),
           max_record_option(options.max_record), chunk_size_option(options.chunk_size),
           shard_size_option(options.chunk_size)}};
}

}  // namespace tokmill::cmd
