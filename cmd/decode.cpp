#include "lib/transform/decode.hpp"
#include "cmd/console.hpp"
#include "cmd/shared_options.hpp"
#include "formats/base/strings.hpp"
#include "lib/compat/fairseq/dictionary.hpp"

namespace tokmill::cmd {
namespace {

struct DecodeArguments {
  DecodeOptions options;
  std::string dictionary;
  std::string task = "translation";
  bool jsonl = false;
};

Option range_option(DecodeOptions& options) {
  return {"--range", "A:B", "Sequences A to B-1, from 0, as in a Python slice",
          [&options](std::string_view value) {
            const auto bound = [&](std::string_view text) {
              const auto number = parse_integer<int64_t>(text);
              if (!number && !text.empty())
                throw UsageError("{} is not a range, such as 0:10", quote(value));
              return number;
            };
            const size_t colon = value.find(':');
            options.first = bound(value.substr(0, colon));
            if (colon != value.npos) {
              options.last = bound(value.substr(colon + 1));
            } else if (options.first && options.first != -1 && options.first != INT64_MAX) {
              options.last = *options.first + 1;
            }
            if (options.first > options.last && options.last >= 0)
              throw UsageError("{} runs backwards", quote(value));
          }};
}

void append_ids(std::string& line, std::span<const int64_t> ids, std::string_view separator) {
  for (size_t i = 0; i < ids.size(); ++i) {
    if (i > 0) line += separator;
    char digits[20];
    line.append(digits, std::to_chars(digits, std::end(digits), ids[i]).ptr);
  }
}

void append_object(std::string& line, const DatasetDecoder& decoder,
                   DatasetDecoder::Sequence sequence, bool as_ids) {
  std::string text;
  if (as_ids) {
    line += R"({"ids": [)";
    append_ids(line, sequence.ids, ", ");
    line += ']';
  } else {
    line += R"({"text": )";
    decoder.append_text(sequence, text);
    append_json_string(line, text);
  }
  if (decoder.has_mask() && !as_ids) {
    Json::Array trained;
    for (const Span span : decoder.find_trained(sequence, text))
      trained.emplace_back(slice(text, span));
    line += R"(, "trained": )" + Json(std::move(trained)).dump();
  }
  if (decoder.has_mask()) {
    line += R"(, "mask": [)";
    append_ids(line, sequence.mask, ", ");
    line += ']';
  }
  line += '}';
}

/// For a terminal, so nothing in the text itself may act on that.
void append_in_colour(std::string& line, const DatasetDecoder& decoder,
                      DatasetDecoder::Sequence sequence, bool as_ids) {
  const auto append = [&](std::string_view text, bool is_trained) {
    line += is_trained ? "\x1b[32m" + printable(text) + "\x1b[0m" : printable(text);
  };
  if (as_ids) {
    for (size_t i = 0; i < sequence.ids.size(); ++i) {
      if (i > 0) line += ' ';
      append(std::to_string(sequence.ids[i]), sequence.mask[i] != 0);
    }
    return;
  }
  std::string text;
  decoder.append_text(sequence, text);
  uint32_t done = 0;
  for (const Span span : decoder.find_trained(sequence, text)) {
    append(slice(text, {done, span.begin}), false);
    append(slice(text, span), true);
    done = span.end;
  }
  append(std::string_view(text).substr(done), false);
}

void run(DecodeArguments& arguments, Console& console) {
  DecodeOptions& options = arguments.options;
  const bool as_one_object = console.wants_json();
  if (arguments.jsonl && as_one_object) throw UsageError("choose one of --json and --jsonl");
  if (!arguments.dictionary.empty())
    options.dictionary = load_dictionary(arguments.dictionary, find_task(arguments.task));
  const bool as_json = arguments.jsonl || as_one_object;
  options.with_mask = as_json || console.has_colour();
  DatasetDecoder decoder(options, console.run_options());
  const bool in_colour = decoder.has_mask() && !as_json;
  if (in_colour) console.info("the tokens that are trained are green");

  if (as_one_object) console.print(R"({"sequences": [)");
  const auto spell = [&](DatasetDecoder::Sequence sequence, std::string& text) {
    if (as_one_object && !sequence.is_first) text += ", ";
    if (as_json) {
      append_object(text, decoder, sequence, options.only_ids);
    } else if (in_colour) {
      append_in_colour(text, decoder, sequence, options.only_ids);
    } else if (options.only_ids) {
      append_ids(text, sequence.ids, " ");
    } else {
      decoder.append_text(sequence, text);
    }
    if (!as_one_object) text += '\n';
  };
  decoder.print_all(spell, [&](std::string_view text) {
    in_colour ? console.print_styled(text) : console.print(text);
  });
  if (as_one_object) console.print("]}\n");
}

}  // namespace

Command decode_command() {
  const auto arguments = std::make_shared<DecodeArguments>();
  DecodeOptions& options = arguments->options;
  return {
      "decode",
      "Print a dataset's sequences as text or ids",
      "  tokmill decode data/train --range 0:3\n"
      "  tokmill decode data/train --range=-1: --ids\n"
      "  tokmill decode other_text_document -t tokenizer.json --jsonl > texts.jsonl",
      {{"Decoding",
        {dataset_argument(options.prefix),
         text("--dict", "FILE", "A fairseq dictionary, to print its words", arguments->dictionary),
         task_option(arguments->task), range_option(options),
         flag("--ids", "Print ids, not text", options.only_ids),
         flag("--jsonl", "Print a JSON object a sequence, with any mask", arguments->jsonl)}},
       tokenizer_options(options.tokenizer, "Default: the manifest's")},
      [arguments](Console& console) { run(*arguments, console); }};
}

}  // namespace tokmill::cmd
