#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/merges.hpp"
#include "formats/tokenizer/protobuf.hpp"
#include "formats/tokenizer/readers.hpp"

namespace tokmill {
namespace {

using protobuf::Field;
using protobuf::for_each_field;

// Numbers and defaults are those of sentencepiece_model.proto.
enum class PieceType { kNormal = 1, kUnknown, kControl, kUserDefined, kUnused, kByte };
enum class ModelType { kUnigram = 1, kBpe, kWord, kChar };

struct Piece {
  std::string_view text;
  float score = 0;
  PieceType type = PieceType::kNormal;
};

struct ModelProto {
  std::vector<Piece> pieces;
  ModelType type = ModelType::kUnigram;
  bool byte_fallback = false;
  std::string_view unknown_surface = " \u2047 ";
  std::string_view eos_piece = "</s>";
  spec::SentencePieceRules rules;
};

Piece parse_piece(std::string_view message) {
  Piece piece;
  for_each_field(message, [&](const Field& field) {
    if (field.number == 1) piece.text = field.bytes;
    if (field.number == 2) piece.score = std::bit_cast<float>(uint32_t(field.integer));
    if (field.number == 3) piece.type = PieceType(field.integer);
  });
  if (piece.text.empty() || utf8::find_invalid(piece.text) != std::string_view::npos ||
      !std::isfinite(piece.score)) {
    throw Error("the model is damaged at the piece {}", quote(piece.text));
  }
  return piece;
}

void parse_trainer(ModelProto& model, std::string_view message) {
  for_each_field(message, [&](const Field& field) {
    if (field.number == 3) model.type = ModelType(field.integer);
    if (field.number == 24) model.rules.whitespace_as_suffix = field.integer != 0;
    if (field.number == 35) model.byte_fallback = field.integer != 0;
    if (field.number == 44) model.unknown_surface = field.bytes;
    if (field.number == 47) model.eos_piece = field.bytes;
  });
}

void parse_rules(spec::SentencePieceRules& rules, std::string_view message) {
  for_each_field(message, [&](const Field& field) {
    if (field.number == 2) rules.charsmap = field.bytes;
    if (field.number == 3) rules.add_dummy_prefix = field.integer != 0;
    if (field.number == 4) rules.remove_extra_whitespace = field.integer != 0;
    if (field.number == 5) rules.escape_whitespace = field.integer != 0;
  });
}

ModelProto parse_model(std::string_view file) {
  ModelProto model;
  bool has_rules = false;
  spec::SentencePieceRules denormalizer;
  for_each_field(file, [&](const Field& field) {
    if (field.number == 1) model.pieces.push_back(parse_piece(field.bytes));
    if (field.number == 2) parse_trainer(model, field.bytes);
    if (field.number == 3) parse_rules(model.rules, field.bytes);
    if (field.number == 5) parse_rules(denormalizer, field.bytes);
    has_rules |= field.number == 3;
  });
  // The rules come last, so a file cut between two fields lacks them.
  if (!has_rules) throw Error("the model is cut short: it has no normalizer");
  if (!denormalizer.charsmap.empty()) throw Error("denormalization rules are not supported");
  return model;
}

spec::Unigram make_unigram(const ModelProto& model, TokenId unknown) {
  constexpr float kUnknownPenalty = 10;
  spec::Unigram unigram{
      .unknown = unknown, .byte_fallback = model.byte_fallback, .running_float_score = true};
  float lowest = std::numeric_limits<float>::max();
  for (const Piece& piece : model.pieces) {
    if (piece.type == PieceType::kNormal) {
      lowest = std::min(lowest, piece.score);
    } else if (piece.type != PieceType::kUserDefined) {
      unigram.never_matched.push_back(TokenId(unigram.scores.size()));
    }
    // A user-defined symbol scores above zero, so that it beats any way of splitting it.
    const bool favoured = piece.type == PieceType::kUserDefined;
    unigram.scores.push_back(favoured ? float(0.1 * double(piece.text.size() - 1)) : piece.score);
  }
  unigram.unknown_score = lowest - kUnknownPenalty;
  return unigram;
}

spec::Bpe make_bpe(const ModelProto& model, const Vocabulary& vocabulary, TokenId unknown) {
  spec::Bpe bpe{.unknown = std::string(vocabulary.token(unknown)),
                .fuse_unknown = true,
                .byte_fallback = model.byte_fallback};
  std::vector<TokenId> by_score;
  for (TokenId id = 0; id < model.pieces.size(); ++id) {
    const Piece& piece = model.pieces[id];
    if (piece.type == PieceType::kUnused) throw Error("unused pieces in a BPE are not supported");
    (piece.type == PieceType::kNormal ? by_score : bpe.never_matched).push_back(id);
    if (piece.type != PieceType::kNormal) continue;
    utf8::for_each(piece.text, [&](char32_t, std::string_view character) {
      if (vocabulary.find(character) != kNoToken) return;
      throw Error("the piece {} holds a character that is no piece, which is not supported",
                  quote(piece.text));
    });
  }
  const auto score = [&](TokenId id) { return model.pieces[id].score; };
  std::sort(by_score.begin(), by_score.end(), [&](auto a, auto b) { return score(a) > score(b); });
  std::vector<uint32_t> ranks(model.pieces.size(), spec::kRankLimit);
  for (uint32_t i = 0; i < by_score.size(); ++i) {
    const bool tied = i > 0 && score(by_score[i]) == score(by_score[i - 1]);
    ranks[by_score[i]] = tied ? ranks[by_score[i - 1]] : i;
  }
  bpe.merges = derive_merges(vocabulary, ranks);
  return bpe;
}

}  // namespace

TokenizerSpec read_sentencepiece(std::string_view file) {
  ModelProto model = parse_model(file);
  TokenizerSpec out;
  spec::SentencePieceText decoder{.unknown_surface = utf8::repair(model.unknown_surface),
                                  .add_dummy_prefix = model.rules.add_dummy_prefix,
                                  .remove_extra_whitespace = model.rules.remove_extra_whitespace};
  out.vocabulary.reserve(model.pieces.size());
  for (TokenId id = 0; id < model.pieces.size(); ++id) {
    const Piece& piece = model.pieces[id];
    out.vocabulary.add(piece.text, id);
    if (out.vocabulary.size() != id + 1) throw Error("the piece {} is repeated", quote(piece.text));
    if (piece.type == PieceType::kUnknown) decoder.unknown = piece.text;
    if (piece.type == PieceType::kControl) decoder.controls.emplace_back(piece.text);
    if (piece.type == PieceType::kControl && piece.text == model.eos_piece)
      out.eos_token = piece.text;
    if (piece.type != PieceType::kUserDefined) continue;
    model.rules.protected_symbols.emplace_back(piece.text);
    // BPE matches these first and never merges them, which is how an added token behaves.
    if (model.type == ModelType::kBpe) {
      out.added_tokens.push_back({.content = std::string(piece.text),
                                  .id = id,
                                  .normalized = true,
                                  .normalize_content = false});
    }
  }
  const TokenId unknown = out.vocabulary.find(decoder.unknown);
  if (unknown == kNoToken) throw Error("the model has no unknown piece");

  if (model.type == ModelType::kUnigram) {
    out.model = make_unigram(model, unknown);
  } else if (model.type == ModelType::kBpe) {
    out.model = make_bpe(model, out.vocabulary, unknown);
  } else {
    throw Error("the SentencePiece model type {} is not supported",
                model.type == ModelType::kWord ? "word" : "char");
  }
  out.spelled_unknown = unknown;
  out.normalizers = {std::move(model.rules)};
  out.decoders = {std::move(decoder)};
  return out;
}

}  // namespace tokmill
