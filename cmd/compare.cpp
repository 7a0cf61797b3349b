#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"
#include "lib/encode/tokenizer_fit.hpp"
#include "lib/io/remote/url.hpp"

namespace tokmill::cmd {
namespace {

struct CompareOptions {
  InputOptions input;
  std::vector<std::string> tokenizers;
  std::optional<Rules> rules;
};

/// What one argument names.
struct NamedInputs {
  std::string name;
  std::vector<Input> files;
};

std::vector<NamedInputs> list_each(const CompareOptions& options, const RunOptions& run) {
  std::vector<NamedInputs> all;
  InputOptions one = options.input;
  one.files_from.clear();
  for (const std::string& path : options.input.paths) {
    one.paths = {path};
    all.push_back({without_secrets(path), list_inputs(one, run)});
  }
  one.paths.clear();
  one.files_from = options.input.files_from;
  if (all.empty() || !one.files_from.empty())
    all.push_back({without_secrets(one.files_from), list_inputs(one, run)});
  for (const NamedInputs& each : all) {
    if (options.tokenizers.size() > 1 && !are_all_files(each.files))
      throw UsageError("{} is a pipe, which only one tokenizer could read; give a file", each.name);
  }
  return all;
}

Json describe_fit(const TokenizerFit& fit, const Tokenizer& tokenizer) {
  const TokenCounts& counts = fit.counts;
  return Json::Object{{"documents", counts.documents},
                      {"tokens", counts.tokens},
                      {"bytes", fit.text_bytes},
                      {"bytes_per_token", fraction(fit.text_bytes, counts.tokens)},
                      {"unknown_tokens", counts.unknown_tokens},
                      {"unknown_rate", fraction(counts.unknown_tokens, counts.tokens)},
                      {"vocabulary_size", tokenizer.vocabulary_size()},
                      {"used_tokens", fit.used_tokens},
                      {"vocabulary_used", fraction(fit.used_tokens, tokenizer.vocabulary_size())}};
}

void print_fits(const Json::Array& rows, Console& console) {
  size_t width = std::string_view("input").size();
  for (const Json& row : rows) width = std::max(width, one_line(row["input"].string()).size());
  const auto print_row = [&](auto... cells) {
    console.print(fmt::format("{0:>15} {1:>11} {2:>8} {3:>10}  {4:<{6}}  {5}\n", cells..., width));
  };
  print_row("tokens", "bytes/token", "unknown", "vocabulary", "input", "tokenizer");
  for (const Json& row : rows) {
    const uint64_t tokens = row["tokens"].count();
    print_row(tokens, fmt::format("{:.2f}", row["bytes_per_token"].real()),
              percent(row["unknown_tokens"].count(), tokens),
              percent(row["used_tokens"].count(), row["vocabulary_size"].count()),
              one_line(row["input"].string()), one_line(row["tokenizer"].string()));
  }
}

void run(const CompareOptions& options, Console& console) {
  const RunOptions run = console.run_options();
  const std::vector<NamedInputs> inputs = list_each(options, run);
  const size_t tokenizers = options.tokenizers.size();
  Json::Array rows(inputs.size() * tokenizers);
  for (size_t t = 0; t < tokenizers; ++t) {
    const TokenizerSource source({.name = options.tokenizers[t], .rules = options.rules}, run);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const TokenizerFit fit = measure_fit(source.tokenizer(), options.input, inputs[i].files, run);
      if (t == 0) warn_of_losses(console, fit.counts.to_json());
      Json& row = rows[i * tokenizers + t];
      row = describe_fit(fit, source.tokenizer());
      row.set("input", inputs[i].name);
      row.set("tokenizer", options.tokenizers[t]);
    }
  }
  if (!console.wants_json()) print_fits(rows, console);
  console.print_result(Json::Object{{"results", rows}});
}

}  // namespace

Command compare_command() {
  const auto options = std::make_shared<CompareOptions>();
  return {"compare",
          "Show how well some tokenizers suit some texts",
          "  tokmill compare en.txt ja.txt code/ -t openai-community/gpt2 -t google-t5/t5-small",
          {{"Tokenizers",
            {required(list("-t,--tokenizer", "TOKENIZER", "A file, folder or hub name; repeatable",
                           options->tokenizers)),
             rules_option(options->rules)}},
           choosing_options(options->input.fields),
           input_options(options->input)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
