#pragma once

#include <string>
#include <variant>
#include <vector>

#include "formats/tokenizer/vocabulary.hpp"

/// What a tokenizer file says, whatever its format. Compound components, such as BertNormalizer
/// or ByteLevel, appear as the simple steps that they are made of.
namespace tokmill::spec {

struct Pattern {
  enum class Syntax { kLiteral, kOniguruma, kRust };
  Syntax syntax = Syntax::kLiteral;
  std::string text;

  bool operator==(const Pattern&) const = default;
};

// Normalizers.

struct UnicodeForm {
  bool compose;
  bool compatible;

  bool operator==(const UnicodeForm&) const = default;
};
enum class CharMap {
  kLowercase,
  kStripAccents,
  kNmt,
  kBertClean,
  kBertChinese,
  kBertAccents,
  kByteAlphabet
};
struct Strip {
  bool left;
  bool right;

  bool operator==(const Strip&) const = default;
};
struct Prepend {
  std::string text;

  bool operator==(const Prepend&) const = default;
};
struct Replace {
  Pattern pattern;
  std::string content;

  bool operator==(const Replace&) const = default;
};
/// SentencePiece's character map as Hugging Face applies it, a grapheme at a time.
struct Precompiled {
  std::string charsmap;

  bool operator==(const Precompiled&) const = default;
};
struct SentencePieceRules {
  std::string charsmap;
  std::vector<std::string> protected_symbols;
  bool add_dummy_prefix = true;
  bool remove_extra_whitespace = true;
  bool escape_whitespace = true;
  bool whitespace_as_suffix = false;

  bool operator==(const SentencePieceRules&) const = default;
};
using Normalizer =
    std::variant<UnicodeForm, CharMap, Strip, Prepend, Replace, Precompiled, SentencePieceRules>;

// Pre-tokenizers.

enum class CharClass { kWhitespace, kPunctuation, kNumeric, kWord, kPythonWhitespace };
enum class Delimiters { kRemoved, kIsolated, kMergedWithPrevious, kMergedWithNext, kContiguous };
struct Split {
  std::variant<Pattern, CharClass> matcher;
  Delimiters delimiters = Delimiters::kIsolated;
  bool invert = false;

  bool operator==(const Split&) const = default;
};
enum class Prefix { kNever, kFirst, kAlways };
/// Writes spaces as `marker`, and puts one in front of pieces that lack it.
struct MarkSpaces {
  std::string marker;
  Prefix prefix;

  bool operator==(const MarkSpaces&) const = default;
};
struct FixedLength {
  size_t characters;

  bool operator==(const FixedLength&) const = default;
};
struct ByteAlphabet {
  bool operator==(const ByteAlphabet&) const = default;
};
using PreTokenizer = std::variant<Split, MarkSpaces, FixedLength, ByteAlphabet>;

// Models.

struct Merge {
  TokenId left;
  TokenId right;
  TokenId merged;
  uint32_t rank;  ///< Lower merges first. Merges may share a rank.

  bool operator==(const Merge&) const = default;
};
constexpr uint32_t kRankLimit = uint32_t{1} << 23;
struct Bpe {
  std::vector<Merge> merges;
  std::string unknown;
  std::string continuing_prefix;
  std::string end_suffix;
  std::vector<TokenId> never_matched;  ///< Tokens that text cannot spell.
  bool fuse_unknown = false;
  bool byte_fallback = false;
  bool ignore_merges = false;  ///< A piece that is a token stays whole.
};
struct Unigram {
  std::vector<double> scores;
  std::vector<TokenId> never_matched;
  TokenId unknown = kNoToken;
  double unknown_score = 0;
  bool byte_fallback = false;
  /// SentencePiece sums scores as floats over the whole text; Hugging Face as doubles, per piece.
  bool running_float_score = false;
};
struct WordPiece {
  std::string unknown = "[UNK]";
  std::string continuing_prefix = "##";
  size_t longest_word = 100;
};
struct WordLevel {
  std::string unknown;
  TokenId unknown_id = kNoToken;  ///< If it is not that of `unknown` in the text.
};
/// Each byte is its own id.
struct Bytes {};
using Model = std::variant<Bpe, Unigram, WordPiece, WordLevel, Bytes>;

// Decoders.

struct FuseTokens {};
struct JoinWithSpaces {};
struct ByteFallback {};
struct StripToken {
  std::string character;
  size_t left;
  size_t right;
};
struct JoinWordPieces {
  std::string prefix;
  bool cleanup;
};
struct EndOfWord {
  std::string suffix;
};
struct Ctc {
  std::string padding;
  std::string word_delimiter;
  bool cleanup;
};
struct SentencePieceText {
  std::vector<std::string> controls;
  std::string unknown;
  std::string unknown_surface;
  bool add_dummy_prefix;
  bool remove_extra_whitespace;
};
using Decoder =
    std::variant<ByteAlphabet, MarkSpaces, Replace, FuseTokens, JoinWithSpaces, ByteFallback,
                 StripToken, JoinWordPieces, EndOfWord, Ctc, SentencePieceText>;

struct AddedToken {
  std::string content;
  TokenId id = kNoToken;
  bool special = false;
  bool normalized = false;        ///< Matched after normalization, not before.
  bool normalize_content = true;  ///< If so, its own content is normalized first.
  bool lstrip = false;
  bool rstrip = false;
  bool single_word = false;

  bool operator==(const AddedToken&) const = default;
};

/// The post-processor.
struct Template {
  struct Item {
    int8_t sequence;  ///< 0 or 1 for that text, and -1 for the token `id`.
    uint8_t type = 0;
    TokenId id = kNoToken;
  };

  /// Around one text.
  std::vector<TokenId> prefix;
  std::vector<TokenId> suffix;
  /// The same in full, and for two texts. Each is empty if it cannot be done.
  std::vector<Item> single{{0}};
  std::vector<Item> pair{{0}, {1, 1}};
  /// If not, the ids in a text's later windows have that text's number as their type.
  bool types_later_windows = false;
  bool trim_offsets = false;
  bool keeps_first_space = false;  ///< Trimming spares one space that starts the sequence.
};

}  // namespace tokmill::spec

namespace tokmill {

struct TokenizerSpec {
  std::vector<spec::AddedToken> added_tokens;
  std::vector<spec::Normalizer> normalizers;
  std::vector<spec::PreTokenizer> pre_tokenizers;
  Vocabulary vocabulary;  ///< The model's own, without added tokens.
  spec::Model model;
  spec::Template sequence_template;
  std::vector<spec::Decoder> decoders;
  std::vector<spec::Normalizer> denormalizers;  ///< For the text that the decoders give.
  bool splits_special_tokens = false;           ///< They stay text where the text spells them.
  /// The unknown token, if the reference shows the text that it stands for as its piece.
  TokenId spelled_unknown = kNoToken;
  std::string eos_token;      ///< Empty if the file names none.
  TokenId eos_id = kNoToken;  ///< If the same word in the text may have another.
};

}  // namespace tokmill
