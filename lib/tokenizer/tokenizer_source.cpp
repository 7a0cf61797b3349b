#include "lib/pipeline/tokenizer_source.hpp"

#include <filesystem>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/dataset/dictionary.hpp"
#include "formats/tokenizer/readers.hpp"
#include "lib/io/file.hpp"

namespace tokmill {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kConfig = "tokenizer_config.json";
/// What a model's folder may hold, the most complete first.
constexpr std::string_view kMainFiles[] = {
    "tokenizer.json", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model",
    "vocab.json",     "encoder.json",    "vocab.txt"};
constexpr std::string_view kWellKnownEnds[] = {"<|endoftext|>",
                                               "<|end_of_text|>",
                                               "</s>",
                                               "<eos>",
                                               "[SEP]",
                                               "[EOS]",
                                               "<|eot_id|>",
                                               "<|im_end|>",
                                               "<end_of_turn>",
                                               "<|return|>",
                                               "<\uFF5Cend\u2581of\u2581sentence\uFF5C>"};

bool is_file_name(const fs::path& name) {
  const std::string extension = ascii_lower(name.extension().native());
  return extension == ".json" || extension == ".model" || extension == ".tiktoken" ||
         extension == ".txt" || extension == ".bpe";
}

/// A ModelProto starts with its first piece, which starts with its text.
bool looks_like_sentencepiece(std::string_view file) {
  return file.size() > 2 && file[0] == '\n' && file[2] == '\n' && file[1] != '\n' && file[1] != '{';
}

}  // namespace

TokenizerSource::TokenizerSource(const std::string& name, const std::string& pattern,
                                 const Adjust& adjust)
    : name_(name), pattern_(pattern), hash_(hash_bytes(pattern)) {
  const Kernel kernel = chosen_kernel();
  if (name == "bytes") {
    tokenizer_ = std::make_unique<Tokenizer>(bytes_tokenizer(), kernel);
    return;
  }
  path_ = find_main_file();
  TokenizerSpec spec = read_spec(path_);
  if (adjust) adjust(spec, read_config());
  tokenizer_ =
      with_place(path_, [&] { return std::make_unique<Tokenizer>(std::move(spec), kernel); });
}

std::string TokenizerSource::find_main_file() {
  std::string given = name_;
  if (const auto status = status_of(given)) {
    name_ = absolute_path(given);
    folder_ = status->is_folder ? given : fs::path(given).parent_path().native();
    if (!status->is_folder) return given;
    for (const std::string_view file : kMainFiles) {
      if (auto path = sibling(file)) return *path;
    }
    throw Error("{}: the folder holds no tokenizer; it has none of {}, so name the file itself",
                given, join(kMainFiles, ", "));
  }
  if (is_file_name(given) || !HubModel::is_name(given)) throw_errno(given, "open the tokenizer");

  hub_.emplace(given);
  return with_place(given + " is no local file, and as a model on the hub", [&] {
    // A lesser file in the cache counts only once the hub has said that it has no better one.
    for (const std::string_view file : kMainFiles) {
      if (auto path = hub_->cached(file)) return *path;
      if (auto path = hub_->fetch(file)) {
        sibling(kConfig);  // So that it is there when the next run is offline.
        return *path;
      }
    }
    throw Error("{}", hub_->offline()
                          ? "it is not in the cache, and HF_HUB_OFFLINE forbids downloading"
                          : "it was not found, or has no tokenizer; check the name");
  });
}

std::optional<std::string> TokenizerSource::sibling(std::string_view file) {
  if (hub_) return hub_->fetch(file);
  const std::string path = fs::path(folder_) / file;
  return status_of(path) ? std::optional(path) : std::nullopt;
}

Buffer<char> TokenizerSource::read(const std::string& path) {
  constexpr uint64_t kLargestFile = uint64_t{1} << 30;
  if (const auto status = status_of(path); status && status->size > kLargestFile) {
    throw Error("{}: too large to be a tokenizer", path);
  }
  Buffer<char> bytes = read_file(path);
  hash_ = hash_bytes(view(bytes), hash_);
  return bytes;
}

Json TokenizerSource::read_config() {
  const auto path = sibling(kConfig);
  if (!path) return {};
  const Buffer<char> text = read_file(*path);
  return with_place(*path, [&] { return Json::parse(view(text)); });
}

TokenizerSpec TokenizerSource::read_spec(const std::string& path) {
  const Buffer<char> bytes = read(path);
  const std::string_view file = view(bytes);
  const auto own_pattern = [&](TokenizerSpec spec) {
    if (!pattern_.empty())
      throw UsageError("{} says how to split text, so --pattern does not apply", path);
    return spec;
  };
  return with_place(path, [&] {
    if (file.empty()) throw Error("the tokenizer file is empty");
    if (file.starts_with("version https://git-lfs")) {
      throw Error("this is a Git LFS pointer, not the tokenizer; run: git lfs pull");
    }
    if (looks_like_sentencepiece(file)) return own_pattern(read_sentencepiece(file));
    if (!path.ends_with(".tiktoken") && !path.ends_with(".json") && looks_like_dictionary(file))
      return own_pattern(read_dictionary(file));
    if (looks_like_tiktoken(file)) return read_tiktoken(file, pattern_);
    if (path.ends_with(".txt") && !file.starts_with("#version")) {
      const Json config = read_config();
      hash_ = hash_bytes(config.dump(), hash_);
      return own_pattern(read_wordpiece_vocab(file, config));
    }
    if (!path.ends_with(".json") && file.substr(0, 16).find('{') == file.npos) {
      throw Error(
          "not a tokenizer.json, SentencePiece model, tiktoken file, vocab.json, vocab.txt or list "
          "of word counts");
    }
    if (auto spec = read_tokenizer_json(bytes)) return own_pattern(std::move(*spec));
    const std::string own =
        replace_all(fs::path(path).filename().native(), "vocab.json", "merges.txt");
    for (const std::string& name : {own.ends_with(".txt") ? own : "vocab.bpe",
                                    std::string("merges.txt"), std::string("vocab.bpe")}) {
      if (const auto merges = sibling(name))
        return read_vocab_and_merges(bytes, view(read(*merges)), pattern_);
    }
    throw Error("this is a bare vocabulary, and neither merges.txt nor vocab.bpe lies beside it");
  });
}

std::string TokenizerSource::fingerprint() const { return spell_hash(hash_); }

Json TokenizerSource::describe() const {
  Json description = Json::Object{{"name", name_},
                                  {"fingerprint", fingerprint()},
                                  {"vocabulary_size", tokenizer_->vocabulary_size()}};
  if (!pattern_.empty()) description.set("pattern", pattern_);
  return description;
}

std::string TokenizerSource::find_eos() {
  if (name_ != "bytes") {
    std::string configured = configured_token(read_config(), "eos_token");
    if (!configured.empty() && tokenizer_->find(configured) == kNoToken) {
      throw UsageError(
          "{} names the end token {}, which the tokenizer lacks; name another with --eos-token",
          kConfig, quote(configured));
    }
    if (!configured.empty()) return configured;
  }
  if (!tokenizer_->eos_token().empty()) return tokenizer_->eos_token();

  // Where a tokenizer marks its special tokens, an ordinary "</s>" is just text.
  const std::vector<std::string>& special = tokenizer_->special_tokens();
  std::vector<std::string> candidates;
  for (const std::string_view token : kWellKnownEnds) {
    const bool counts = special.empty() || std::count(special.begin(), special.end(), token) > 0;
    if (counts && tokenizer_->find(token) != kNoToken) candidates.emplace_back(token);
  }
  if (candidates.size() == 1) return candidates[0];
  if (candidates.empty())
    candidates.assign(special.begin(),
                      special.begin() + std::min<ptrdiff_t>(std::ssize(special), 12));
  throw UsageError(
      "{} does not say which token ends a document; name it with --eos-token (candidates: {})",
      name_, candidates.empty() ? "none" : join(candidates, ", "));
}

}  // namespace tokmill
