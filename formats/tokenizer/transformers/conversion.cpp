#include "formats/tokenizer/transformers/conversion.hpp"

#include <algorithm>
#include <tuple>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/merges.hpp"
#include "formats/tokenizer/sentencepiece_proto.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill::transformers {
namespace {

/// Any two pieces that spell a third merge. Transformers 4 ranks those by the third's score, and
/// then the longer first. Transformers 5 goes by its id, and then takes the shorter first.
std::vector<spec::Merge> rank_merges(const Vocabulary& vocabulary,
                                     std::span<const ScoredPiece> pieces, bool is_4) {
  std::vector<spec::Merge> merges = derive_merges(vocabulary, std::vector<uint32_t>(pieces.size()));
  // They come in the order of Transformers 5.
  if (is_4) {
    std::vector<int64_t> lengths;
    for (const ScoredPiece& piece : pieces) lengths.push_back(int64_t(utf8::count(piece.text)));
    const auto key = [&](const spec::Merge& merge) {
      return std::tuple(pieces[merge.merged].score, lengths[merge.left], lengths[merge.right]);
    };
    std::stable_sort(merges.begin(), merges.end(),
                     [&](auto& a, auto& b) { return key(a) > key(b); });
  }
  if (merges.size() > spec::kRankLimit)
    throw Error("there are more than {} merges", spec::kRankLimit);
  for (uint32_t rank = 0; rank < merges.size(); ++rank) merges[rank].rank = rank;
  return merges;
}

}  // namespace

Converted convert_sentencepiece(std::string_view file, const TokenizerClass& kind,
                                const Settings& settings) {
  using sentencepiece::PieceType;
  const sentencepiece::ModelProto model = sentencepiece::parse_model(file);
  const bool is_unigram =
      settings.is_4 ? model.type == sentencepiece::ModelType::kUnigram : kind.is_unigram;
  Converted out;
  std::vector<ScoredPiece> pieces;
  for (const sentencepiece::Piece& piece : model.pieces) {
    pieces.push_back({std::string(piece.text), piece.score});
    const bool is_control = piece.type == PieceType::kControl;
    const bool is_users = piece.type == PieceType::kUserDefined && (settings.is_4 || !is_unigram);
    if (is_control || is_users)
      out.tokens.push_back({.content = pieces.back().text, .special = is_control});
  }
  kind.arrange(pieces, settings);

  Recipe& recipe = out.recipe;
  recipe.tables = std::make_shared<Tables>();
  Tables& tables = *recipe.tables;
  tables.vocabulary.reserve(pieces.size());
  for (size_t id = 0; id < pieces.size(); ++id) tables.vocabulary.add(pieces[id].text, id);
  if (is_unigram) {
    for (const ScoredPiece& piece : pieces) tables.scores.push_back(piece.score);
    recipe.model = spec::Unigram{.unknown = model.unknown_id};
  } else {
    tables.merges = rank_merges(tables.vocabulary, pieces, settings.is_4);
    recipe.model = spec::Bpe{.unknown = std::string(model.unknown_piece), .fuse_unknown = true};
  }
  if (!model.rules.charsmap.empty()) {
    recipe.normalizer = Json::Object{{"type", "Precompiled"},
                                     {"precompiled_charsmap", encode_base64(model.rules.charsmap)}};
  }
  return out;
}

}  // namespace tokmill::transformers
