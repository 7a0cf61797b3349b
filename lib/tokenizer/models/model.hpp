#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "formats/base/buffer.hpp"
#include "formats/tokenizer/spec.hpp"
#include "formats/tokenizer/table_store.hpp"
#include "lib/tokenizer/match/text.hpp"
#include "lib/tokenizer/models/character_seeds.hpp"

namespace tokmill {

/// Where a model appends its result.
struct Tokens {
  Buffer<TokenId>& ids;
  /// Each token's bytes within the piece. Null when nobody asks.
  Buffer<Span>* spans = nullptr;

  void add(TokenId id, Span span) const {
    ids.push_back(id);
    if (spans != nullptr) spans->push_back(span);
  }
};

/// One worker's reusable memory, for one model of whichever kind.
struct ModelScratch {
  Buffer<TokenId> symbols;
  Buffer<uint32_t> positions;
  Buffer<uint32_t> starts;
  Buffer<double> scores;
  std::string text;
  std::unique_ptr<CharacterSeeds> seeds;
  size_t unseeded_bytes = 0;  ///< Of the pieces that `seeds` would have helped with.

  /// Frees what one huge piece has made large.
  void recycle() {
    symbols.recycle();
    starts.recycle();
  }
};

/// Turns a piece into ids. Immutable. The vocabulary that it was made from must outlive it.
class Model {
 public:
  virtual ~Model() = default;

  /// The result depends on `piece` alone, so it may be cached. Throws an Error if the piece needs
  /// an unknown token and the model has none.
  virtual void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const = 0;

  /// Appends the ids of each piece, and to `ends` the size of `ids` after it. It may be faster.
  virtual void encode_all(std::span<const std::string_view> pieces, Buffer<TokenId>& ids,
                          Buffer<size_t>& ends, ModelScratch& scratch) const;

  /// Whether any piece with this seam gives the same ids when it is cut there.
  virtual bool can_cut(Seam /*seam*/) const { return false; }
};

/// Whether the model can take raw bytes, and so stand in for a last ByteAlphabet step.
bool takes_raw_bytes(const spec::Model& model, const Vocabulary& vocabulary);

std::unique_ptr<Model> make_model(const spec::Model& model, const Vocabulary& vocabulary,
                                  bool raw_bytes, TableStore& store);

}  // namespace tokmill
