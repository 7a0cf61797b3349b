#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/components.hpp"
#include "formats/tokenizer/dictionary.hpp"
#include "formats/tokenizer/readers.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {

Vocabulary read_word_list(std::string_view file) {
  if (utf8::find_invalid(file) != std::string_view::npos) throw Error("not valid UTF-8");
  Vocabulary vocabulary;
  for_each_line(file, [&](std::string_view line, size_t number) {
    vocabulary.add(line.substr(0, line.find_last_not_of(" \t\r") + 1), number - 1);
  });
  return vocabulary;
}

TokenizerSpec read_wordpiece_vocab(std::string_view file, const Json& config) {
  TokenizerSpec out{.vocabulary = read_word_list(file)};
  const auto add_special = [&](std::string_view key, std::string_view usual, bool required) {
    std::string content = configured_token(config, key);
    if (content.empty()) content = usual;
    const TokenId id = out.vocabulary.find(content);
    if (id != kNoToken) {
      out.added_tokens.push_back({.content = content, .id = id, .special = true});
    } else if (required) {
      throw Error("not a WordPiece vocabulary: it lacks {}", content);
    }
    return id;
  };
  const TokenId unknown = add_special("unk_token", "[UNK]", true);
  const TokenId first = add_special("cls_token", "[CLS]", true);
  set_bert_template(out.sequence_template, first, add_special("sep_token", "[SEP]", true), false);
  add_special("pad_token", "[PAD]", false);
  add_special("mask_token", "[MASK]", false);
  out.model = spec::WordPiece{.unknown = std::string(out.vocabulary.token(unknown))};

  // A vocabulary without capitals can only have been made from lowercased text.
  bool has_capitals = false;
  for (char c = 'A'; c <= 'Z'; ++c) has_capitals |= out.vocabulary.find({&c, 1}) != kNoToken;
  add_normalizer(out, Json::Object{{"type", "BertNormalizer"},
                                   {"lowercase", config["do_lower_case"].boolean_or(!has_capitals)},
                                   {"strip_accents", config["strip_accents"]},
                                   {"handle_chinese_chars", config["tokenize_chinese_chars"]}});
  add_pre_tokenizer(out, Json::Object{{"type", "BertPreTokenizer"}});
  add_decoder(out, Json::Object{{"type", "WordPiece"}});
  return out;
}

TokenizerSpec read_dictionary(std::string_view file) {
  Dictionary dictionary({});
  dictionary.add_file(file);
  const std::vector<Dictionary::Entry>& entries = dictionary.entries;
  if (entries.size() >= kIdLimit)
    throw Error("a dictionary may have {} words; make a smaller one with --max-size", kIdLimit - 5);
  TokenizerSpec out;
  out.vocabulary.reserve(entries.size());
  for (size_t id = 0; id < entries.size(); ++id) out.vocabulary.add(entries[id].word, id);
  out.pre_tokenizers = {
      spec::Split{spec::CharClass::kPythonWhitespace, spec::Delimiters::kRemoved}};
  out.model = spec::WordLevel{entries[Dictionary::kUnknown].word, Dictionary::kUnknown};
  out.decoders = {spec::JoinWithSpaces{}};
  out.eos_token = entries[Dictionary::kEos].word;
  out.eos_id = Dictionary::kEos;
  return out;
}

}  // namespace tokmill
