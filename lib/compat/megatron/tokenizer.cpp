#include "lib/compat/megatron/tokenizer.hpp"

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"
#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/readers.hpp"

namespace tokmill {
namespace {

using Type = MegatronTokenizerOptions::Type;

/// Megatron's has two possessive repeats, which change no match and which RE2 lacks.
constexpr std::string_view kTiktokenV1 =
    R"([^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+)";

const std::string& needed(const std::string& value, std::string_view flag) {
  if (value.empty()) throw UsageError("this --tokenizer-type needs {}", flag);
  return value;
}

TokenizerSpec read_tiktokenizer(const MegatronTokenizerOptions& options, std::string_view file) {
  std::vector<std::string> special = options.special_tokens;
  if (special.empty()) special = {"<unk>", "<s>", "</s>", "<mask>", "<pad>", "<cls>", "<sep>"};
  const uint64_t size = options.vocabulary_size > 0 ? options.vocabulary_size : uint64_t{1} << 17;
  if (special.size() > options.tiktoken_special_tokens || options.tiktoken_special_tokens >= size) {
    throw UsageError("--tiktoken-num-special-tokens must be at least {}, and below {}",
                     special.size(), size);
  }
  while (special.size() < options.tiktoken_special_tokens)
    special.push_back(fmt::format("<SPECIAL_{}>", special.size()));
  return read_tiktoken_json(file, options.tiktoken_v2 ? patterns::kTekken : kTiktokenV1, special,
                            size);
}

/// The NullTokenizer's text is ids with single spaces between them.
void parse_ids(std::string_view text, IdType type, Buffer<TokenId>& ids) {
  const uint64_t highest = highest_value(type);
  for (size_t at = 0; at <= text.size();) {
    const std::string_view word = text.substr(at, text.find(' ', at) - at);
    const auto id = parse_integer<TokenId>(python::strip(word));
    if (!id || *id > highest)
      throw Error("the NullTokenizer needs ids from 0 to {} with single spaces between, not {}",
                  highest, quote(word));
    ids.push_back(*id);
    at += word.size() + 1;
  }
}

}  // namespace

MegatronTokenizer::MegatronTokenizer(const MegatronTokenizerOptions& options, const RunOptions& run)
    : options_(options) {
  std::vector<std::string> special = options.special_tokens;
  switch (options.type) {
    case Type::kHuggingFace:
      source_.emplace(TokenizerChoice{.name = needed(options.model, "--tokenizer-model"),
                                      .rules = options.rules,
                                      .usual_rules = Rules::kTransformers5},
                      run, [&](TokenizerSpec& spec) {
                        const bool is_sentencepiece =
                            !spec.normalizers.empty() &&
                            std::holds_alternative<spec::SentencePieceRules>(spec.normalizers[0]);
                        if (is_sentencepiece && options.rules != Rules::kFile) {
                          throw UsageError(
                              "{} has no tokenizer.json, and no config names the class that would "
                              "convert its SentencePiece "
                              "model; save it with save_pretrained(), or use --tokenizer-type "
                              "SentencePieceTokenizer",
                              options.model);
                        }
                        add_special_tokens(spec, special);
                      });
      break;
    case Type::kGpt2:
      end_token_ = "<|endoftext|>";
      load(needed(options.vocab_file, "--vocab-file"), [&](const Buffer<char>& file) {
        TokenizerSpec spec =
            read_vocab_and_merges(file, view(read(needed(options.merge_file, "--merge-file"))), "");
        special.insert(special.begin(), end_token_);
        add_special_tokens(spec, special);
        return spec;
      });
      break;
    case Type::kBertCase:
      special.clear();
      for (int i = 0; i < 100; ++i) special.push_back(fmt::format("<extra_id_{}>", i));
      [[fallthrough]];
    case Type::kBertLowerCase:
      end_token_ = "[SEP]";
      load(needed(options.vocab_file, "--vocab-file"), [&](const Buffer<char>& file) {
        TokenizerSpec spec = read_wordpiece_vocab(
            view(file), Json::Object{{"do_lower_case", options.type == Type::kBertLowerCase}});
        add_special_tokens(spec, special);
        return spec;
      });
      break;
    case Type::kSentencePiece:
      if (!special.empty())
        throw UsageError("a SentencePiece model takes no --tokenizer-special-tokens");
      load(needed(options.model, "--tokenizer-model"),
           [](const Buffer<char>& file) { return read_sentencepiece(view(file)); });
      end_token_ = own_->eos_token();
      break;
    case Type::kTikToken:
      end_token_ = "</s>";
      load(needed(options.model, "--tokenizer-model"),
           [&](const Buffer<char>& file) { return read_tiktokenizer(options, view(file)); });
      break;
    case Type::kNull:
      if (options.vocabulary_size == 0)
        throw UsageError("this --tokenizer-type needs --vocab-size");
  }
}

Buffer<char> MegatronTokenizer::read(const std::string& path) {
  Buffer<char> file = read_file(path);
  paths_.push_back(path);
  hash_ = hash_bytes(view(file), hash_);
  return file;
}

void MegatronTokenizer::load(const std::string& path,
                             const std::function<TokenizerSpec(const Buffer<char>&)>& parse) {
  const Buffer<char> file = read(path);
  own_ =
      with_place(path, [&] { return std::make_unique<Tokenizer>(parse(file), chosen_kernel()); });
}

TokenizeJob MegatronTokenizer::job(bool append_eod) {
  TokenizeJob job{.framing = {.drops_empty = true}, .tokenizer = tokenizer()};
  Framing& framing = job.framing;
  const uint64_t size =
      job.tokenizer != nullptr ? job.tokenizer->vocabulary_size() : options_.vocabulary_size;
  framing.type = choose_id_type(DatasetFormat::kMegatron, size, std::nullopt);
  if (job.tokenizer == nullptr) {
    if (options_.null_end_id >= size)
      throw UsageError("--null-tokenizer-eod-id must be below --vocab-size");
    if (append_eod) framing.eos = TokenId(options_.null_end_id.value_or(size - 1));
    job.make_source = [type = framing.type] {
      return ids_by_text(
          [type](std::string_view text, Buffer<TokenId>& ids) { parse_ids(text, type, ids); });
    };
    return job;
  }
  framing.unknown = job.tokenizer->unknown_id();
  if (options_.include_special_tokens) {
    framing.prefix = job.tokenizer->sequence_template().prefix;
    framing.suffix = job.tokenizer->sequence_template().suffix;
  }
  // Unlike `encode`, Megatron appends it even after a template that ends in the same token.
  if (append_eod) framing.eos = job.tokenizer->find(source_ ? source_->find_eos() : end_token_);
  if (append_eod && framing.eos == kNoToken)
    throw UsageError("--append-eod: the tokenizer has no end token");
  return job;
}

std::string MegatronTokenizer::fingerprint(const Framing& framing) const {
  Json::Array all{spell_hash(hash_),
                  source_ ? source_->fingerprint() : "",
                  row_of(MegatronTokenizerOptions::kTypes, options_.type).name,
                  options_.vocabulary_size,
                  options_.include_special_tokens,
                  options_.tiktoken_v2,
                  options_.tiktoken_special_tokens,
                  framing.eos};
  all.insert(all.end(), options_.special_tokens.begin(), options_.special_tokens.end());
  return fingerprint_of(Json(all).dump());
}

Json MegatronTokenizer::describe(const Framing& framing) const {
  if (tokenizer() != nullptr) return describe_ends(framing, *tokenizer());
  return Json::Object{{"eos", framing.eos == kNoToken
                                  ? Json()
                                  : Json::Object{{"token", "<eod>"}, {"id", framing.eos}}}};
}

}  // namespace tokmill
