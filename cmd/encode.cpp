#include "lib/pipeline/encode.hpp"

#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"

namespace tokmill::cmd {
namespace {

void run(const EncodeOptions& options, Console& console) {
  if (options.prefix.ends_with(".bin") || options.prefix.ends_with(".idx")) {
    console.warn(fmt::format("-o is a prefix, so the ids go to {}.bin", options.prefix));
  }
  const auto [manifest, up_to_date, resumed_bytes] = encode(options, console.run_options());
  const Json& settings = manifest.options;
  console.info(fmt::format("{} {} ({}, {}){}", options.prefix,
                           up_to_date ? "is up to date" : "written", settings["format"].string(),
                           settings["dtype"].string(), up_to_date ? "; --force rebuilds it" : ""));
  Json result = summarize(console, manifest.counts, settings, !up_to_date, resumed_bytes);
  result.set("errors", report_errors(console, options.prefix, manifest.counts));
  Json::Array files;
  for (const Manifest::Output& output : manifest.outputs) {
    files.emplace_back(options.prefix + output.suffix);
    console.detail(fmt::format("{}: {}, CRC-32 {:08x}", files.back().string(),
                               byte_size(double(output.size)), output.crc32));
  }
  files.emplace_back(options.prefix + std::string(Manifest::kSuffix));
  result.set("prefix", options.prefix);
  result.set("format", settings["format"]);
  result.set("dtype", settings["dtype"]);
  result.set("up_to_date", up_to_date);
  result.set("outputs", files);
  if (console.wants_json()) console.print_json(result);
}

OptionGroup output_options(EncodeOptions& options) {
  return {"Output",
          {required(text("-o,--output", "PREFIX", "Write PREFIX.bin, PREFIX.idx and a manifest",
                         options.prefix)),
           choice("--format", "The kind of index (default: megatron)", options.format,
                  {{"megatron", IndexFormat::kMegatron}, {"fairseq", IndexFormat::kFairseq}}),
           choice("--dtype", "The id type; auto is the format's own rule", options.type,
                  {{"auto", std::nullopt},
                   {"uint16", IdType::kUint16},
                   {"int32", IdType::kInt32},
                   {"uint32", IdType::kUint32}}),
           flag("--offsets", "Also write character spans, as PREFIX.offsets", options.offsets),
           flag("--force", "Rebuild even if the output is up to date", options.force)}};
}

}  // namespace

Command encode_command(Console& console) {
  const auto options = std::make_shared<EncodeOptions>();
  return {"encode",
          "Tokenize text into a dataset",
          "  tokmill encode code.jsonl -t openai-community/gpt2 -o data/train --append-eos\n"
          "  tokmill encode books/ --include '*.txt' --doc file -t tokenizer.json -o data/books\n"
          "  cat train.en | tokmill encode - -t spm.model --format fairseq -o data/train",
          {output_options(*options), token_options(options->tokens), input_options(options->input),
           console.checkpoint_options()},
          [options](Console& to) { run(*options, to); }};
}

}  // namespace tokmill::cmd
