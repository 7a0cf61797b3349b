#include <numeric>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/tokenizer/known_encodings.hpp"
#include "formats/tokenizer/merges.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/readers.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {
namespace {

struct Entry {
  std::string bytes;
  uint32_t rank;
};

std::optional<Entry> parse_entry(std::string_view line) {
  const size_t space = line.find(' ');
  if (space == std::string_view::npos) return std::nullopt;
  // Whisper's file spells an empty token so.
  auto bytes = line.starts_with("= ") ? "" : decode_base64(line.substr(0, space));
  const auto rank = parse_integer<uint32_t>(line.substr(space + 1));
  if (!bytes || !rank) return std::nullopt;
  return Entry{std::move(*bytes), *rank};
}

/// Adds all that follows from the vocabulary and the pattern.
void complete(TokenizerSpec& out, std::string_view pattern) {
  const auto ids = alphabet_ids(out.vocabulary);
  if (const auto byte = std::find(ids.begin(), ids.end(), kNoToken) - ids.begin(); byte < 256)
    throw Error("there is no token for the byte 0x{:02x}; the file seems cut short", byte);

  std::vector<uint32_t> ranks(out.vocabulary.id_end());
  std::iota(ranks.begin(), ranks.end(), 0);
  out.model = spec::Bpe{.merges = derive_merges(out.vocabulary, ranks), .ignore_merges = true};
  // tiktoken keeps the pattern's matches and drops whatever lies between them.
  const spec::Pattern split{spec::Pattern::Syntax::kRust, std::string(pattern)};
  out.pre_tokenizers = {spec::Split{split, spec::Delimiters::kRemoved, true}, spec::ByteAlphabet{}};
  out.decoders = {spec::ByteAlphabet{}};
}

/// The special tokens take the first ids, and the entries' tokens the rest.
TokenizerSpec read_ranked(const Json::Array& entries, std::string_view pattern,
                          std::span<const std::string> special_tokens, size_t vocabulary_size) {
  TokenizerSpec out;
  out.vocabulary.reserve(vocabulary_size);
  for (const std::string& content : special_tokens) {
    out.added_tokens.push_back(
        {.content = content, .id = TokenId(out.added_tokens.size()), .special = true});
  }
  for (size_t rank = 0; special_tokens.size() + rank < vocabulary_size; ++rank) {
    const auto bytes = decode_base64(entries[rank].at("token_bytes").string());
    if (!bytes || entries[rank].at("rank").count() != rank)
      throw Error("entry {} is malformed", rank);
    std::string token;
    append_in_alphabet(token, *bytes);
    out.vocabulary.add(token, special_tokens.size() + rank);
  }
  complete(out, pattern);
  return out;
}

/// Kimi's class reserves the ids after the file's. Its config names some of them.
void add_kimi_tokens(TokenizerSpec& out) {
  constexpr TokenId kReserved = 256;
  const TokenId first = out.vocabulary.id_end();
  for (TokenId id = first; id < first + kReserved; ++id) {
    out.added_tokens.push_back(
        {.content = fmt::format("<|reserved_token_{}|>", id), .id = id, .special = true});
  }
}

}  // namespace

bool looks_like_tiktoken(std::string_view file) {
  return parse_entry(trim(file.substr(0, file.find('\n')))).has_value();
}

bool is_kimi(const Json& config) { return config["tokenizer_class"] == Json("TikTokenTokenizer"); }

TokenizerSpec read_tiktoken(std::string_view file, std::string_view pattern, bool for_kimi) {
  TokenizerSpec out;
  out.vocabulary.reserve(size_t(std::count(file.begin(), file.end(), '\n')));
  uint64_t digest = 0;
  std::string token;
  for_each_line(file, [&](std::string_view line, size_t number) {
    if (line.empty()) return;
    const auto entry = parse_entry(line);
    if (!entry) throw Error("line {} is not a base64 token and a rank: {}", number, quote(line));
    if (!out.vocabulary.token(entry->rank).empty()) {
      throw Error("line {} repeats the rank {}", number, entry->rank);
    }
    digest += hash_bytes(entry->bytes, entry->rank);
    token.clear();
    append_in_alphabet(token, entry->bytes);
    out.vocabulary.add(token, entry->rank);
  });
  if (for_kimi) {
    if (pattern.empty()) pattern = patterns::kKimi;
    add_kimi_tokens(out);
  } else if (auto known = recognise_encoding(digest)) {
    if (pattern.empty()) pattern = known->pattern;
    out.added_tokens = std::move(known->special_tokens);
    out.eos_token = known->eos_token;
  } else if (pattern.empty()) {
    throw Error(
        "this is not a whole copy of r50k, p50k, cl100k, o200k, or Llama's or Whisper's file, and "
        "a tiktoken file does not say how to split text; give its regex with --pattern, or for "
        "Kimi's, keep its tokenizer_config.json beside it");
  }
  complete(out, pattern);
  return out;
}

TokenizerSpec read_tiktoken_json(std::string_view file, std::string_view pattern,
                                 std::span<const std::string> special_tokens,
                                 size_t vocabulary_size) {
  const Json root = Json::parse(file);
  const Json::Array& entries = root.array();
  if (vocabulary_size > special_tokens.size() + entries.size()) {
    throw Error("{} tokens and {} special ones do not fill a vocabulary of {}; set --vocab-size",
                entries.size(), special_tokens.size(), vocabulary_size);
  }
  return read_ranked(entries, pattern, special_tokens, vocabulary_size);
}

bool looks_like_tekken(std::string_view file) {
  return file.substr(0, 4096).find("\"default_num_special_tokens\"") != file.npos ||
         file.substr(0, 4096).find("\"token_bytes\"") != file.npos;
}

TokenizerSpec read_tekken(std::string_view file) {
  const Json root = Json::parse(file);
  const Json& config = root.at("config");
  const Json::Array& entries = root.at("vocab").array();
  const uint64_t size = config.at("default_vocab_size").count();
  const uint64_t special_count = config.at("default_num_special_tokens").count();
  std::vector<std::string> special = early_tekken_tokens();
  if (!root["special_tokens"].is_null()) {
    special.clear();
    for (const Json& token : root["special_tokens"].array()) {
      if (token.at("rank").count() != special.size())
        throw Error("its special tokens are out of order");
      special.push_back(token.at("token_str").string());
    }
  }
  if (size > kIdLimit || special_count > size || special.size() > special_count ||
      size - special_count > entries.size()) {
    throw Error("{} tokens and {} special ones do not make its vocabulary of {}", entries.size(),
                special_count, size);
  }
  while (special.size() < special_count)
    special.push_back(fmt::format("<SPECIAL_{}>", special.size()));
  TokenizerSpec out = read_ranked(entries, config.at("pattern").string(), special, size);
  if (std::count(special.begin(), special.end(), "</s>") > 0) out.eos_token = "</s>";
  return out;
}

}  // namespace tokmill
