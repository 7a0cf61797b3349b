#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"
#include "formats/base/strings.hpp"
#include "lib/compat/megatron/preprocess.hpp"

namespace tokmill::cmd {
namespace {

struct MegatronArguments {
  MegatronOptions job;
  uint64_t workers = 0;
  uint64_t partitions = 1;
  bool keep_sequential_samples = false;
};

Option refused(std::string names, std::string value_name, std::string reason) {
  return {std::move(names), std::move(value_name), "",
          [reason = std::move(reason)](auto&) { throw UsageError("{}", reason); }};
}

OptionGroup data_options(MegatronArguments& options) {
  MegatronOptions& job = options.job;
  return {"Data",
          {required(text("--input", "PATH",
                         "Records: a file, a folder or a glob; compressed or not", job.input)),
           many(list("--json-keys", "KEY", "The fields to encode, a dataset each (default: text)",
                     job.keys)),
           flag("--append-eod", "End each document with the end token", job.append_eod),
           required(text("--output-prefix", "PREFIX", "Write PREFIX_KEY_document.bin and .idx",
                         job.output_prefix)),
           workers_option(options.workers),
           number("--partitions", "Changes nothing: documents always keep their order",
                  options.partitions, 1, INT32_MAX),
           flag("--keep-sequential-samples", "Always so here", options.keep_sequential_samples),
           shard_size_option(job.chunk_size)}};
}

OptionGroup type_options(MegatronTokenizerOptions& options) {
  Option type =
      required(choice("--tokenizer-type", "", options.type, MegatronTokenizerOptions::kTypes));
  type.help = replace_all(type.value_name, "|", ",\n");
  type.value_name = "TYPE";
  const Option end_id{"--null-tokenizer-eod-id", "N", "NullTokenizer's end id (default: the last)",
                      [&options](const std::string& value) {
                        options.null_end_id = parse_integer<uint32_t>(value);
                        if (!options.null_end_id) throw UsageError("{} is not an id", quote(value));
                      }};
  return {
      "Tokenizer",
      {type, text("--tokenizer-model", "TOKENIZER", "Its file, folder or hub name", options.model),
       text("--vocab-file", "FILE", "For the GPT-2 and BERT types", options.vocab_file),
       text("--merge-file", "FILE", "For GPT2BPETokenizer", options.merge_file),
       number("--vocab-size", "For NullTokenizer and TikTokenizer", options.vocabulary_size, 1,
              INT32_MAX),
       flag("--tokenizer-hf-no-include-special-tokens", "Leave out what the template adds",
            options.include_special_tokens, false),
       many(list("--tokenizer-special-tokens", "TOKEN", "More special tokens",
                 options.special_tokens)),
       choice("--tiktoken-pattern", "TikTokenizer's split pattern (default: v2)",
              options.tiktoken_v2, {{"v1", false}, {"v2", true}}),
       number("--tiktoken-num-special-tokens", "The ids before its vocabulary (default: 1000)",
              options.tiktoken_special_tokens, 0, kIdLimit),
       end_id}};
}

/// These take no prefixes, so that none of Megatron-LM's becomes ambiguous.
OptionGroup own_options(MegatronOptions& options) {
  return {"Beyond Megatron-LM",
          {rules_option(options.tokenizer.rules), max_record_option(options.max_record),
           force_option(options.force), chunk_size_option(options.chunk_size)},
          true};
}

OptionGroup other_options() {
  return {
      "",
      {ignored("--log-interval", "N"), ignored("--lang", "NAME"), ignored("--keep-newlines"),
       ignored("--trust-remote-code"), ignored("--tokenizer-hf-use-fast"),
       ignored("--tokenizer-hf-include-special-tokens"), ignored("--use-gigatoken"),
       ignored("--chat-template", "TEXT"), ignored("--padded-vocab-size", "N"),
       ignored("--vocab-extra-ids", "N"), ignored("--null-tokenizer-pad-id", "N"),
       refused("--split-sentences", "",
               "sentences are not split here; split them beforehand and give each key a list of "
               "sentences, which become the document's sequences"),
       refused("--tokenizer-hf-no-use-fast", "", "only the ids of fast tokenizers can be matched"),
       refused("--tokenizer-sentencepiece-legacy", "", "the legacy mode is not supported"),
       refused("--tokenizer-metadata", "FILE", "custom tokenizer classes are not supported"),
       refused("--find-optimal-num-workers", "",
               "there is nothing to tune; leave out --workers to use every CPU")}};
}

void run(const MegatronArguments& options, Console& console) {
  if (options.partitions > 1 && !options.keep_sequential_samples) {
    console.warn(
        "documents keep their input order; Megatron-LM would have dealt them out to the "
        "--partitions in turn, which changes the order");
  }
  RunOptions run = console.run_options(options.workers);
  run.offers_on_error = false;
  const MegatronResult result = megatron_preprocess(options.job, run);
  Json::Array datasets;
  for (const auto& [prefix, layout, tokens] : result.datasets) {
    console.info(fmt::format("{} written (megatron, {})", prefix, name_of(layout.type)));
    datasets.emplace_back(Json::Object{{"prefix", prefix},
                                       {"dtype", name_of(layout.type)},
                                       {"documents", layout.documents},
                                       {"sequences", layout.sequences},
                                       {"tokens", tokens}});
  }
  Json summary =
      summarize(console, result.counts.to_json(), result.ends, true, result.counts.resumed_bytes);
  summary.set("datasets", datasets);
  if (console.wants_json()) console.print_json(summary);
}

}  // namespace

Command megatron_preprocess_command(Console& console) {
  const auto options = std::make_shared<MegatronArguments>();
  return {.name = "megatron-preprocess",
          .summary = "Do what Megatron-LM's preprocess_data.py does, with its flags",
          .examples =
              "  tokmill megatron-preprocess --input corpus.jsonl --output-prefix data/corpus \\\n"
              "      --tokenizer-type HuggingFaceTokenizer --tokenizer-model Qwen/Qwen3-8B "
              "--append-eod",
          .groups = {data_options(*options), type_options(options->job.tokenizer),
                     own_options(options->job), other_options(), console.checkpoint_options()},
          .run = [options](Console& to) { run(*options, to); },
          .takes_prefixes = true};
}

}  // namespace tokmill::cmd
