#include "cmd/console.hpp"
#include "cmd/shared_options.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"
#include "lib/compat/fairseq/preprocess.hpp"

namespace tokmill::cmd {
namespace {

struct FairseqArguments {
  FairseqOptions job;
  uint64_t workers = 0;
  std::vector<std::string> idle_flags;
};

/// fairseq takes an empty value as none, and scripts rely on that.
Option optional_text(std::string names, std::string value_name, std::string help,
                     std::string& target) {
  return {std::move(names), std::move(value_name), std::move(help),
          [&target](const std::string& value) { target = value; }};
}

Option integer(std::string names, std::string help, int64_t& target) {
  return {std::move(names), "N", std::move(help), [&target](const std::string& text) {
            const auto value = parse_integer<int32_t>(text);
            if (!value) throw UsageError("{} is not a whole number", quote(text));
            target = *value;
          }};
}

OptionGroup preprocessing_options(FairseqArguments& all) {
  using Implementation = FairseqOptions::Implementation;
  FairseqOptions& options = all.job;
  return {
      "Preprocessing",
      {optional_text("-s,--source-lang", "SRC", "The source language, which ends the inputs' names",
                     options.source.language),
       optional_text("-t,--target-lang", "TARGET", "The target language", options.target.language),
       optional_text("--trainpref", "PREFIX",
                     "The training text, which also makes the dictionaries", options.train_prefix),
       optional_text("--validpref", "PREFIX,...", "Validation texts", options.valid_prefixes),
       optional_text("--testpref", "PREFIX,...", "Test texts", options.test_prefixes),
       text("--destdir", "DIR", "Where to write (default: data-bin)", options.folder),
       integer("--thresholdsrc", "Source words seen fewer times are unknown",
               options.source.threshold),
       integer("--thresholdtgt", "Target words seen fewer times are unknown",
               options.target.threshold),
       integer("--nwordssrc", "How many source words to keep", options.source.most_words),
       integer("--nwordstgt", "How many target words to keep", options.target.most_words),
       optional_text("--srcdict", "FILE", "Use this source dictionary", options.source.dictionary),
       optional_text("--tgtdict", "FILE", "Use this target dictionary", options.target.dictionary),
       flag("--joined-dictionary", "One dictionary for both languages", options.joined_dictionary),
       flag("--only-source", "There is no target language", options.only_source),
       integer("--padding-factor", "Pad dictionaries to a multiple of this (default: 8)",
               options.padding_factor),
       flag("--dict-only", "Write only the dictionaries", options.dictionary_only),
       optional_text("--align-suffix", "SUFFIX", "Also binarize the alignments in PREFIX.SUFFIX",
                     options.align_suffix),
       optional_text("--alignfile", "PATH", "List the words that these alignments link",
                     options.align_file),
       choice("--dataset-impl", "The kind of dataset (default: mmap)", options.implementation,
              {{"mmap", Implementation::kMmap},
               {"lazy", Implementation::kLazy},
               {"cached", Implementation::kLazy},
               {"raw", Implementation::kRaw}}),
       task_option(options.task),
       workers_option(all.workers)}};
}

OptionGroup own_options(FairseqOptions& options) {
  return {"Beyond fairseq",
          {text("--encode", "TOKENIZER", "Take raw text, and tokenize it on the way",
                options.tokenizer.name),
           choice("--symbols", "Default: ids for byte-level BPE, else pieces", options.spelling,
                  Symbols::kSpellings),
           shard_size_option(options.chunk_size)}};
}

Option clean_option(std::optional<PairLimits>& limits) {
  const auto set = [&limits](std::string_view text) {
    constexpr double kMosesRatio = 9;
    const size_t first = std::min(text.find(':'), text.size());
    const std::string_view rest = text.substr(std::min(first + 1, text.size()));
    const size_t second = rest.find(':');
    const auto least = parse_integer<uint64_t>(text.substr(0, first));
    const auto most = parse_integer<uint64_t>(rest.substr(0, second));
    if (!least || !most || *least > *most)
      throw UsageError("{} is not MIN:MAX:RATIO, such as 1:250:1.5", quote(text));
    limits = {*least, *most,
              second == rest.npos ? kMosesRatio : parse_real(rest.substr(second + 1), 1)};
  };
  return {"--clean", "MIN:MAX:RATIO",
          "Drop training pairs by their numbers of words, as Moses does", set};
}

/// These take no prefixes, so that none of fairseq's becomes ambiguous.
OptionGroup rarer_options(FairseqOptions& options) {
  return {"Beyond fairseq",
          {encoding_option(options.encoding), clean_option(options.clean),
           rules_option(options.tokenizer.rules), max_record_option(options.max_record),
           force_option(options.force), chunk_size_option(options.chunk_size)},
          true};
}

/// Those that all of fairseq's commands have.
OptionGroup general_options(FairseqArguments& options) {
  OptionGroup hidden;
  python::for_each_word(
      "no-progress-bar azureml-logging cpu tpu bf16 memory-efficient-bf16 fp16 "
      "memory-efficient-fp16 "
      "fp16-no-flatten-grads on-cpu-convert-precision amp profile reset-logging suppress-crashes "
      "use-plasma-view",
      [&](std::string_view name) { hidden.options.push_back(ignored(fmt::format("--{}", name))); });
  python::for_each_word(
      "log-interval log-format log-file aim-repo aim-run-hash tensorboard-logdir wandb-project "
      "seed fp16-init-scale fp16-scale-window fp16-scale-tolerance min-loss-scale "
      "threshold-loss-scale "
      "amp-batch-retries amp-init-scale amp-scale-window empty-cache-freq all-gather-list-size "
      "model-parallel-size quantization-config-path plasma-path criterion optimizer lr-scheduler "
      "scoring simul-type",
      [&](std::string_view name) {
        hidden.options.push_back(ignored(fmt::format("--{}", name), "VALUE"));
      });
  for (const char* name : {"--bpe", "--tokenizer"}) {
    hidden.options.push_back(
        {name, "NAME", "", [&options, name](auto&) { options.idle_flags.emplace_back(name); }});
  }
  hidden.options.push_back({"--user-dir", "DIR", "", [](auto&) {
                              throw UsageError(
                                  "Python plug-ins cannot run here; if yours do not change the "
                                  "dictionary, leave this out");
                            }});
  return hidden;
}

void run(const FairseqArguments& options, Console& console) {
  for (const std::string& name : options.idle_flags) {
    console.warn(name +
                 " does nothing here, as in fairseq: the text is only split at whitespace; to "
                 "tokenize it, pass --encode TOKENIZER");
  }
  RunOptions run = console.run_options(options.workers);
  run.offers_on_error = false;
  const FairseqResult result =
      fairseq_preprocess(options.job, run, [&](const std::string& line) { console.info(line); });
  if (!console.wants_json()) return;
  Json::Array datasets;
  for (const FairseqDataset& dataset : result.datasets) {
    datasets.emplace_back(Json::Object{{"input", dataset.input},
                                       {"prefix", dataset.prefix},
                                       {"sentences", dataset.sentences},
                                       {"tokens", dataset.tokens},
                                       {"replaced", dataset.replaced}});
  }
  Json all = Json::Object{
      {"dictionaries", Json::Array(result.dictionaries.begin(), result.dictionaries.end())},
      {"datasets", datasets}};
  if (result.dropped_pairs) all.set("dropped_pairs", *result.dropped_pairs);
  console.print_result(all);
}

}  // namespace

Command fairseq_preprocess_command(Console& console) {
  const auto options = std::make_shared<FairseqArguments>();
  return {
      .name = "fairseq-preprocess",
      .summary = "Do what fairseq-preprocess does, with its flags",
      .examples =
          "  tokmill fairseq-preprocess -s de -t en --trainpref train --validpref valid\n"
          "  tokmill fairseq-preprocess --only-source --trainpref wiki.raw --srcdict dict.txt \\\n"
          "      --encode openai-community/gpt2",
      .groups = {preprocessing_options(*options), own_options(options->job),
                 rarer_options(options->job), general_options(*options),
                 console.checkpoint_options()},
      .run = [options](Console& to) { run(*options, to); },
      .takes_prefixes = true};
}

}  // namespace tokmill::cmd
