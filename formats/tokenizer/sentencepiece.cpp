#include <algorithm>
#include <limits>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/merges.hpp"
#include "formats/tokenizer/readers.hpp"
#include "formats/tokenizer/sentencepiece_proto.hpp"

namespace tokmill {
namespace {

using sentencepiece::ModelProto;
using sentencepiece::ModelType;
using sentencepiece::Piece;
using sentencepiece::PieceType;

/// The library's trie cannot hold a NUL, so it leaves that piece to the byte fallback.
bool is_disabled(const Piece& piece, const ModelProto& model) {
  return model.byte_fallback && piece.text == std::string_view("\0", 1);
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
    if (piece.type == PieceType::kUnused && !is_disabled(piece, model))
      throw Error("unused pieces in a BPE are not supported");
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
  ModelProto model = sentencepiece::parse_model(file);
  for (Piece& piece : model.pieces) {
    if (is_disabled(piece, model)) piece.type = PieceType::kUnused;
  }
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
  } else {
    out.model = make_bpe(model, out.vocabulary, unknown);
  }
  out.spelled_unknown = unknown;
  out.normalizers = {std::move(model.rules)};
  out.decoders = {std::move(decoder)};
  if (!model.denormalizer.charsmap.empty()) out.denormalizers = {std::move(model.denormalizer)};
  return out;
}

}  // namespace tokmill
