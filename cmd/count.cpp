#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "cmd/summary.hpp"
#include "lib/encode/chat_job.hpp"

namespace tokmill::cmd {
namespace {

struct CountOptions {
  InputOptions input;
  TokenOptions tokens;
};

/// The name stays the third field, as scripts expect.
void print_counts(const TokenCounts& counts, Console& console) {
  size_t width = std::string_view("input").size();
  for (const InputCounts& input : counts.inputs)
    width = std::clamp<size_t>(input.name.size(), width, 60);
  const auto print_row = [&](auto documents, auto tokens, std::string_view name, auto bytes,
                             std::string_view unknown) {
    console.print(fmt::format("{:>12} {:>15}  {:<{}} {:>15} {:>8}\n", documents, tokens,
                              one_line(name), width, bytes, unknown));
  };
  const auto print_input = [&](const InputCounts& input) {
    print_row(input.documents, input.tokens, input.name, input.bytes,
              percent(input.unknown_tokens, input.tokens));
  };
  print_row("documents", "tokens", "input", "bytes", "unknown");
  for (const InputCounts& input : counts.inputs) print_input(input);
  print_input(
      {"total", counts.documents, counts.tokens, counts.unknown_tokens, counts.corpus.bytes});
  console.flush();
}

void run(CountOptions& options, Console& console) {
  options.input.needs_records = options.tokens.is_chat;
  const RunOptions run = console.run_options();
  const std::vector<Input> inputs = list_inputs(options.input, run);
  TokenizerSource source(options.tokens.tokenizer, run);
  const Framing framing = resolve_framing(options.tokens, source);
  TokenizeJob job{.framing = framing,
                  .tokenizer = &source.tokenizer(),
                  .special_tokens = options.tokens.special_tokens};
  if (options.tokens.is_chat) adapt_to_chat(options.tokens, source, job, options.input, run);
  const TokenCounts counts = tokenize(job, options.input, inputs, run);

  if (!console.wants_json()) print_counts(counts, console);
  Json result = summarize(console, counts.to_json(), describe_ends(framing, source.tokenizer()));
  Json::Array files;
  Json::Array details;
  for (const InputCounts& input : counts.inputs) {
    Json file = Json::Object{
        {"path", input.name}, {"documents", input.documents}, {"tokens", input.tokens}};
    files.push_back(file);
    file.set("bytes", input.bytes);
    file.set("unknown_tokens", input.unknown_tokens);
    file.set("unknown_rate", fraction(input.unknown_tokens, input.tokens));
    details.push_back(file);
  }
  result.set("files", files);
  result.set("inputs", details);
  if (console.wants_json()) console.print_json(result);
}

}  // namespace

Command count_command() {
  const auto options = std::make_shared<CountOptions>();
  return {"count",
          "Count documents, tokens and bytes, per file and in total",
          "  tokmill count corpus/ -t openai-community/gpt2\n"
          "  tokmill count train.jsonl.zst -t tokenizer.json --append-eos --json",
          {required_tokenizer_options(options->tokens.tokenizer), token_options(options->tokens),
           chat_options(options->tokens),
           choosing_options(options->input.fields, &options->tokens.limits),
           input_options(options->input)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
