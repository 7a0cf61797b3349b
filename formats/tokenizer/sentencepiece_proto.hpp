#pragma once

#include <string_view>
#include <vector>

#include "formats/tokenizer/spec.hpp"

/// What a SentencePiece model's file holds. Its texts are views of the file.
namespace tokmill::sentencepiece {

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
  std::string_view unknown_piece = "<unk>";
  TokenId unknown_id = 0;
  spec::SentencePieceRules rules;
  spec::SentencePieceRules denormalizer;
};

/// A ModelProto starts with its first piece, which starts with its text.
inline bool looks_like_model(std::string_view file) {
  return file.size() > 2 && file[0] == '\n' && file[2] == '\n' && file[1] != '\n' && file[1] != '{';
}

/// Throws an Error if it is damaged, or neither a BPE nor a Unigram.
ModelProto parse_model(std::string_view file);

}  // namespace tokmill::sentencepiece
