#include "lib/encode/encode.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"

namespace tokmill::cmd {
namespace {

void run(EncodeOptions& options, Console& console) {
  accept_folder(options.format, options.prefix);
  if (options.prefix.ends_with(".bin") || options.prefix.ends_with(".idx")) {
    console.warn(fmt::format("-o is a prefix, so the ids go to {}.bin", options.prefix));
  }
  const auto [prefix, manifest, up_to_date, resumed_bytes, copied_files] =
      encode(options, console.run_options());
  const Json& settings = manifest.options;
  console.info(fmt::format("{} {} ({}, {}){}", prefix, up_to_date ? "is up to date" : "written",
                           settings["format"].string(), settings["dtype"].string(),
                           up_to_date ? "; --force rebuilds it" : ""));
  Json result = summarize(console, manifest.counts, settings, !up_to_date, resumed_bytes);
  if (options.updates) result.set("copied_files", copied_files);
  if (copied_files > 0)
    console.info(fmt::format("the ids of {} were copied", counted(copied_files, "unchanged file")));
  result.set("errors", report_errors(console, prefix, manifest.counts));
  result.set("prefix", prefix);
  result.set("format", settings["format"]);
  result.set("dtype", settings["dtype"]);
  result.set("up_to_date", up_to_date);
  result.set("outputs", list_files(console, prefix, manifest));
  if (console.wants_json()) console.print_json(result);
}

OptionGroup output_options(EncodeOptions& options) {
  return {
      "Output",
      {prefix_option(options.prefix), format_option("Default: megatron", options.format),
       dtype_option(options.type), file_size_option(options.ids_per_file),
       flag("--offsets", "Also write character spans, as PREFIX.offsets", options.offsets),
       flag("--origins", "Also write each document's file and line, for locate", options.origins),
       keep_option(options.input.fields), shard_option(options.shard),
       flag("--force", "Rebuild even if up to date, or if the input holds no document",
            options.force),
       flag("--update", "Tokenize only the files that are new or have changed", options.updates),
       choice("--compare", "How a file is known to be unchanged (default: times)",
              options.comparison, kComparisons),
       text("--temp-dir", "DIR", "Where an output for s3:// is written first (default: TMPDIR)",
            options.temporary_folder)}};
}

}  // namespace

Command encode_command(Console& console) {
  const auto options = std::make_shared<EncodeOptions>();
  return {
      "encode",
      "Tokenize text into a dataset",
      "  tokmill encode code.jsonl -t openai-community/gpt2 -o data/train --append-eos\n"
      "  tokmill encode books/ --include '*.txt' --doc file -t tokenizer.json -o data/books\n"
      "  tokmill encode web/ -t tokenizer.json -o data/web --where 'score >= 3' --keep id,url\n"
      "  tokmill encode chats.jsonl -t HuggingFaceTB/SmolLM2-135M-Instruct -o data/sft --chat\n"
      "  tokmill encode hf://datasets/OWNER/NAME/data -t tokenizer.json -o s3://bucket/web "
      "--update\n"
      "  cat train.en | tokmill encode - -t spm.model --format npy -o data/train",
      {output_options(*options), required_tokenizer_options(options->tokens.tokenizer),
       token_options(options->tokens), chat_options(options->tokens), ids_options(options->tokens),
       choosing_options(options->input.fields, &options->tokens.limits),
       input_options(options->input), console.checkpoint_options()},
      [options](Console& to) { run(*options, to); }};
}

}  // namespace tokmill::cmd
