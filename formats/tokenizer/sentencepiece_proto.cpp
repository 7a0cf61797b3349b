#include "formats/tokenizer/sentencepiece_proto.hpp"

#include <cmath>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/protobuf.hpp"

namespace tokmill::sentencepiece {
namespace {

using protobuf::Field;
using protobuf::for_each_field;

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
    if (field.number == 40) model.unknown_id = TokenId(field.integer);
    if (field.number == 45) model.unknown_piece = field.bytes;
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

}  // namespace

ModelProto parse_model(std::string_view file) {
  ModelProto model;
  bool has_rules = false;
  for_each_field(file, [&](const Field& field) {
    if (field.number == 1) model.pieces.push_back(parse_piece(field.bytes));
    if (field.number == 2) parse_trainer(model, field.bytes);
    if (field.number == 3) parse_rules(model.rules, field.bytes);
    if (field.number == 5) parse_rules(model.denormalizer, field.bytes);
    has_rules |= field.number == 3;
  });
  // The rules come last, so a file cut between two fields lacks them.
  if (!has_rules) throw Error("the model is cut short: it has no normalizer");
  if (model.type != ModelType::kUnigram && model.type != ModelType::kBpe) {
    throw Error("the SentencePiece model type {} is not supported",
                model.type == ModelType::kWord ? "word" : "char");
  }
  return model;
}

}  // namespace tokmill::sentencepiece
