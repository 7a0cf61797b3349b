#pragma once

#include "lib/tokenizer/models/merging.hpp"
#include "lib/tokenizer/models/model.hpp"

namespace tokmill {

/// What all kinds of BPE share. They differ in how a piece becomes atoms.
class Bpe : public Model {
 public:
  void encode_all(std::span<const std::string_view> pieces, Buffer<TokenId>& ids,
                  Buffer<size_t>& ends, ModelScratch& scratch) const final;

 protected:
  Bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary, TableStore& store)
      : vocabulary_(vocabulary),
        merges_(store.keep([&] { return MergeTable(bpe.merges); })),
        ignore_merges_(bpe.ignore_merges) {}

  /// Appends the piece as the vocabulary would spell it.
  virtual void spell(std::string_view piece, std::string& out) const = 0;
  /// Fills `out`. False if the piece has no atoms, or too many.
  virtual bool load(std::string_view piece, ShortPiece& out, ModelScratch& scratch) const = 0;

  static bool load_atoms(std::span<const TokenId> atoms, ShortPiece& out) {
    if (atoms.empty() || atoms.size() > ShortPiece::kMostAtoms) return false;
    out.assign(atoms);
    return true;
  }

  /// With ignore_merges, the token that spells all of the piece. Otherwise kNoToken.
  TokenId whole_token(std::string_view piece, ModelScratch& scratch) const;

  const Vocabulary& vocabulary_;
  const MergeTable merges_;
  const bool ignore_merges_;
};

/// BPE whose atoms are raw bytes. takes_raw_bytes() must hold.
std::unique_ptr<Model> make_byte_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary,
                                     TableStore& store);

/// BPE whose atoms are characters, with affixes, byte fallback and an unknown token.
std::unique_ptr<Model> make_character_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary,
                                          TableStore& store);

}  // namespace tokmill
