#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"

namespace tokmill::cmd {
namespace {

struct CountOptions {
  InputOptions input;
  TokenOptions tokens;
};

void run(const CountOptions& options, Console& console) {
  const std::vector<Input> inputs = list_inputs(options.input);
  TokenizerSource source(options.tokens.tokenizer, options.tokens.pattern);
  const Framing framing = resolve_framing(options.tokens, source);
  const TokenizeJob job{.framing = framing,
                        .tokenizer = &source.tokenizer(),
                        .special_tokens = options.tokens.special_tokens};
  const TokenCounts counts = tokenize(job, options.input, inputs, console.run_options());

  if (!console.wants_json()) {
    const auto print_row = [&](auto documents, auto tokens, std::string_view name) {
      console.print(fmt::format("{:>12} {:>15}  {}\n", documents, tokens, name));
    };
    print_row("documents", "tokens", "input");
    for (const InputCounts& input : counts.inputs)
      print_row(input.documents, input.tokens, input.name);
    print_row(counts.documents, counts.tokens, "total");
    console.flush();
  }
  Json result = summarize(console, counts.to_json(), describe_ends(framing, source.tokenizer()));
  Json::Array files;
  for (const InputCounts& input : counts.inputs) {
    files.emplace_back(Json::Object{
        {"path", input.name}, {"documents", input.documents}, {"tokens", input.tokens}});
  }
  result.set("files", files);
  if (console.wants_json()) console.print_json(result);
}

}  // namespace

Command count_command() {
  const auto options = std::make_shared<CountOptions>();
  return {"count",
          "Count documents and tokens, per file and in total",
          "  tokmill count corpus/ -t openai-community/gpt2\n"
          "  tokmill count train.jsonl.zst -t tokenizer.json --append-eos --json",
          {token_options(options->tokens), input_options(options->input)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
