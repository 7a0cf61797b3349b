#include "lib/encode/token_options.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

TokenId find_token(const Tokenizer& tokenizer, const std::string& token, std::string_view option) {
  const TokenId id = tokenizer.find(token);
  if (id == kNoToken) throw UsageError("{}: the tokenizer has no token {}", option, quote(token));
  return id;
}

void check_chat_options(const TokenOptions& options) {
  if (!options.is_chat && (options.chat != chat::ChatOptions() || options.too_long))
    throw UsageError("--chat-template, --chat-var, --date, --train-on and --too-long need --chat");
  if (!options.is_chat) return;
  if (options.too_long && options.max_length == 0)
    throw UsageError("--too-long needs --max-length");
  if (options.stride > 0)
    throw UsageError("--stride is not for --chat: a conversation stays one sequence");
  if (options.append_eos || !options.eos_token.empty() || !options.bos_token.empty()) {
    throw UsageError(
        "with --chat the template writes all tokens, so leave out --append-eos, --eos-token and "
        "--bos-token");
  }
}

void check_ids_options(const TokenOptions& options) {
  if (options.has_ids && options.is_chat) throw UsageError("choose one of --ids and --chat");
  if (options.has_mask && !options.has_ids) throw UsageError("--mask needs --ids");
  const bool adds = options.append_eos || !options.eos_token.empty() || !options.bos_token.empty();
  if (options.has_mask && (adds || options.max_length > 0)) {
    throw UsageError(
        "ids with a mask stay as they are, so leave out --append-eos, --eos-token, --bos-token and "
        "--max-length");
  }
}

}  // namespace

Framing resolve_framing(const TokenOptions& options, TokenizerSource& source) {
  const Tokenizer& tokenizer = source.tokenizer();
  check_chat_options(options);
  check_ids_options(options);
  options.limits.check();
  if (options.is_chat) return {.limits = options.limits, .unknown = tokenizer.unknown_id()};
  Framing framing{.max_length = options.max_length,
                  .stride = options.stride,
                  .has_mask = options.has_mask,
                  .limits = options.limits,
                  .unknown = tokenizer.unknown_id()};
  if (options.use_template && !options.has_ids) {
    framing.prefix = tokenizer.sequence_template().prefix;
    framing.suffix = tokenizer.sequence_template().suffix;
  }
  if (!options.bos_token.empty()) {
    const TokenId bos = find_token(tokenizer, options.bos_token, "--bos-token");
    if (framing.prefix.empty() || framing.prefix[0] != bos)
      framing.prefix.insert(framing.prefix.begin(), bos);
  }
  if (options.append_eos || !options.eos_token.empty()) {
    const std::string token = options.eos_token.empty() ? source.find_eos() : options.eos_token;
    const TokenId eos = find_token(tokenizer, token, "--eos-token");
    if (framing.suffix.empty() || framing.suffix.back() != eos) framing.eos = eos;
  }
  if (options.max_length == 0 && options.stride > 0)
    throw UsageError("--stride needs --max-length");
  const size_t marks = framing.prefix.size() + framing.suffix.size();
  if (options.max_length > 0 && options.max_length <= marks + options.stride) {
    throw UsageError(
        "--max-length {} leaves no room for new text beside {} template tokens and a stride of {}",
        options.max_length, marks, options.stride);
  }
  return framing;
}

Json describe_ends(const Framing& framing, const Tokenizer& tokenizer) {
  const auto describe = [&](TokenId id) -> Json {
    if (id == kNoToken) return {};
    return Json::Object{{"token", tokenizer.token(id)}, {"id", id}};
  };
  const TokenId last = framing.suffix.empty() ? kNoToken : framing.suffix.back();
  return Json::Object{{"bos", describe(framing.prefix.empty() ? kNoToken : framing.prefix[0])},
                      {"eos", describe(framing.eos != kNoToken ? framing.eos : last)}};
}

}  // namespace tokmill
