#include <numeric>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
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
  auto bytes = decode_base64(line.substr(0, space));
  const auto rank = parse_integer<uint32_t>(line.substr(space + 1));
  if (!bytes || !rank) return std::nullopt;
  return Entry{std::move(*bytes), *rank};
}

/// A tiktoken file holds neither its pattern nor its special tokens.
struct Encoding {
  uint64_t digest;  ///< The sum of each token's hash, seeded with its rank.
  std::string_view pattern;
  std::vector<std::pair<std::string, TokenId>> special_tokens;
};

std::optional<Encoding> recognise(uint64_t digest) {
  const Encoding known[] = {
      {0x2050188AB75C2F81, patterns::kR50k, {{"<|endoftext|>", 50256}}},  // r50k_base
      {0x34DB5FD43F316CAF, patterns::kR50k, {{"<|endoftext|>", 50256}}},  // p50k_base
      {0x235E11C8236ADE48,
       patterns::kCl100k,
       {{"<|endoftext|>", 100257},
        {"<|fim_prefix|>", 100258},
        {"<|fim_middle|>", 100259},
        {"<|fim_suffix|>", 100260},
        {"<|endofprompt|>", 100276}}},
      {0x1CBFC6DFEF59CD9F,
       patterns::kO200k,
       {{"<|endoftext|>", 199999}, {"<|endofprompt|>", 200018}}},
  };
  for (const Encoding& encoding : known) {
    if (encoding.digest == digest) return encoding;
  }
  return std::nullopt;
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

}  // namespace

bool looks_like_tiktoken(std::string_view file) {
  return parse_entry(trim(file.substr(0, file.find('\n')))).has_value();
}

TokenizerSpec read_tiktoken(std::string_view file, std::string_view pattern) {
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
  if (const auto known = recognise(digest)) {
    if (pattern.empty()) pattern = known->pattern;
    for (const auto& [content, id] : known->special_tokens) {
      out.added_tokens.push_back({.content = content, .id = id, .special = true});
    }
  } else if (pattern.empty()) {
    throw Error(
        "this is not a whole copy of r50k, p50k, cl100k or o200k, and a tiktoken file does "
        "not say how to split text; give its regex with --pattern");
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
  TokenizerSpec out;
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

}  // namespace tokmill
