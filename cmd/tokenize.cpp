#include "cmd/console.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/plain_encoder.hpp"

namespace tokmill::cmd {
namespace {

struct TokenizeOptions {
  TokenOptions tokens;
  std::string text;
};

/// As `encode` would store it.
Buffer<TokenId> ids_of(std::string_view text, const TokenOptions& options,
                       TokenizerSource& source) {
  if (const size_t bad = utf8::find_invalid(text); bad != text.npos)
    throw Error("the text has {}", describe_invalid_byte(text[bad]));
  const Framing framing = resolve_framing(options, source);
  Buffer<TokenId> ids(framing.prefix);
  PlainEncoder(source.tokenizer(), options.special_tokens).encode(text, Start::kDocument, ids);
  ids.append(framing.suffix);
  if (framing.eos != kNoToken) ids.push_back(framing.eos);
  return ids;
}

void run(const TokenizeOptions& options, Console& console) {
  TokenizerSource source(options.tokens.tokenizer, console.run_options());
  const Tokenizer& tokenizer = source.tokenizer();
  const Buffer<char> text = options.text == "-" ? read_file("-") : Buffer<char>(options.text);
  const Buffer<TokenId> ids = ids_of(view(text), options.tokens, source);
  if (console.wants_json()) {
    std::vector<std::string_view> pieces;
    for (const TokenId id : ids) pieces.push_back(tokenizer.token(id));
    const Json result = Json::Object{{"ids", Json::Array(ids.begin(), ids.end())},
                                     {"pieces", Json::Array(pieces.begin(), pieces.end())},
                                     {"tokens", ids.size()}};
    return console.print(result.dump() + '\n');
  }
  console.print(fmt::format("{:>7}  {:<20} {}\n", "id", "piece", "text"));
  for (const TokenId id : ids) {
    std::string decoded;
    tokenizer.decode({&id, 1}, decoded);
    console.print(
        fmt::format("{:>7}  {:<20} {}\n", id, one_line(tokenizer.token(id)), quote(decoded)));
  }
  console.flush();
  console.info(
      fmt::format("{} from {}", counted(ids.size(), "token"), counted(text.size(), "byte")));
}

}  // namespace

Command tokenize_command() {
  const auto options = std::make_shared<TokenizeOptions>();
  OptionGroup framing = token_options(options->tokens);
  std::erase_if(framing.options, [](const Option& option) {
    return option.names == "--max-length" || option.names == "--stride";
  });
  const Option text{"TEXT", "TEXT", "The text, or - for stdin",
                    [&job = *options](const std::string& value) { job.text = value; }};
  return {
      "tokenize",
      "Show the pieces and ids of one text",
      "  tokmill tokenize -t openai-community/gpt2 'Hello, world!'\n"
      "  tokmill tokenize -t tokenizer.json --append-eos --json - < note.txt",
      {{"Text", {required(text)}}, required_tokenizer_options(options->tokens.tokenizer), framing},
      [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
