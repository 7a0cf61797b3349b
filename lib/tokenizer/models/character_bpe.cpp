#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/tokenizer/models/bpe.hpp"
#include "lib/tokenizer/models/byte_fallback.hpp"
#include "lib/tokenizer/models/pair_filter.hpp"

namespace tokmill {
namespace {

class CharacterBpe final : public Bpe {
 public:
  CharacterBpe(const spec::Bpe& bpe, const Vocabulary& vocabulary, TableStore& store)
      : Bpe(bpe, vocabulary, store),
        prefix_(bpe.continuing_prefix),
        suffix_(bpe.end_suffix),
        unknown_(bpe.unknown),
        fuse_unknown_(bpe.fuse_unknown),
        fallback_(vocabulary, bpe.byte_fallback),
        has_all_bytes_(fallback_.missing() == 0),
        by_character_(store.keep([&] { return index_characters(bpe.never_matched); })),
        joins_(store.keep([&] { return find_joins(bpe.merges); })) {}

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override {
    if (const TokenId whole = whole_token(piece, scratch); whole != kNoToken) {
      return out.add(whole, {0, uint32_t(piece.size())});
    }
    split_into_atoms(piece, out.spans != nullptr, scratch);
    Buffer<TokenId>& atoms = scratch.symbols;
    Buffer<uint32_t>& starts = scratch.starts;
    merge_long(merges_, atoms, out.ids, starts);
    starts.push_back(uint32_t(atoms.size()));
    for (size_t i = 1; out.spans != nullptr && i < starts.size(); ++i) {
      out.spans->push_back({scratch.positions[starts[i - 1]], scratch.positions[starts[i]]});
    }
  }

  bool can_cut(Seam seam) const override {
    if (!joins_) return false;
    const bool left_known = character_id(seam.left) != kNoToken;
    const bool right_known = character_id(seam.right) != kNoToken;
    if (left_known && right_known) return !joins_->may_contain(seam.left, seam.right);
    return has_all_bytes_ || left_known || right_known;  // Two unknown characters may fuse.
  }

 private:
  void spell(std::string_view piece, std::string& out) const override { out += piece; }

  bool load(std::string_view piece, ShortPiece& out, ModelScratch& scratch) const override {
    if (piece.size() > 4 * ShortPiece::kMostAtoms) return false;
    split_into_atoms(piece, false, scratch);
    return load_atoms(scratch.symbols, out);
  }

  TokenId character_id(char32_t c) const {
    return c < by_character_.size() ? by_character_[c] : kNoToken;
  }

  Frozen<TokenId> index_characters(std::span<const TokenId> never_matched) const {
    std::vector<TokenId> ids;
    std::vector<bool> excluded(vocabulary_.id_end());
    for (const TokenId id : never_matched) excluded[id] = true;
    vocabulary_.for_each([&](std::string_view token, TokenId id) {
      if (token.empty() || excluded[id] || utf8::decode(token.data()).size != token.size()) return;
      const char32_t c = utf8::first(token);
      if (c >= ids.size()) ids.resize(c + 1, kNoToken);
      ids[c] = id;
    });
    return freeze(std::move(ids));
  }

  /// The characters that some merge puts side by side. Nothing if no piece can be cut anyway.
  std::optional<PairFilter> find_joins(std::span<const spec::Merge> merges) const {
    // Otherwise a character can vanish, or its bytes overtake an unknown token.
    const bool keeps_order = has_all_bytes_ || (fallback_.missing() == 256 && !unknown_.empty());
    const bool is_cuttable = keeps_order && prefix_.empty() && suffix_.empty() && !ignore_merges_ &&
                             vocabulary_.ids_are_unique();
    if (!is_cuttable) return std::nullopt;
    // Each token's first and last character, unless it does not spell what it stands for.
    std::vector<std::pair<char32_t, char32_t>> edges(vocabulary_.id_end(),
                                                     {utf8::kInvalid, utf8::kInvalid});
    const TokenId unknown = vocabulary_.find(unknown_);
    for (TokenId id = 0; id < edges.size(); ++id) {
      const std::string_view token = vocabulary_.token(id);
      if (!token.empty() && id != unknown && !parse_byte_token(token))
        edges[id] = {utf8::first(token), utf8::last(token)};
    }
    PairFilter::Builder joins;
    for (const spec::Merge& merge : merges) {
      const char32_t left = edges[merge.left].second;
      const char32_t right = edges[merge.right].first;
      if (left == utf8::kInvalid || right == utf8::kInvalid) return std::nullopt;
      joins.add(left, right);
    }
    return joins.finish();
  }

  /// Fills `scratch.symbols`, and with `place_them` also `scratch.positions`: where each atom
  /// starts and the last ends. As in the reference, characters that vanish are not counted.
  void split_into_atoms(std::string_view piece, bool place_them, ModelScratch& scratch) const {
    scratch.symbols.clear();
    scratch.positions.clear();
    scratch.positions.push_back(0);
    const auto add = [&](TokenId id, size_t size) {
      scratch.symbols.push_back(id);
      if (place_them) scratch.positions.push_back(scratch.positions.back() + uint32_t(size));
    };
    size_t unknown_size = 0;
    const auto end_unknown = [&] {
      if (unknown_size > 0) add(unknown_id(), std::exchange(unknown_size, 0));
    };
    utf8::for_each(piece, [&](char32_t c, std::string_view character) {
      std::string_view spelling = character;
      const bool prefixed = !prefix_.empty() && character.begin() != piece.begin();
      const bool suffixed = !suffix_.empty() && character.end() == piece.end();
      if (prefixed || suffixed) {
        scratch.text.assign(prefixed ? prefix_ : "")
            .append(character)
            .append(suffixed ? suffix_ : "");
        spelling = scratch.text;
      }
      const TokenId id = prefixed || suffixed ? vocabulary_.find(spelling) : character_id(c);
      if (id != kNoToken) {
        end_unknown();
        add(id, character.size());
      } else if (fallback_.spells(spelling)) {
        for (const char byte : spelling) add(fallback_.id_of(byte), 1);
      } else if (!unknown_.empty()) {
        if (!fuse_unknown_) end_unknown();
        unknown_size += character.size();
      }
    });
    end_unknown();
  }

  TokenId unknown_id() const {
    const TokenId id = vocabulary_.find(unknown_);
    if (id != kNoToken) return id;
    throw Error("the text needs the unknown token {}, which the vocabulary lacks", quote(unknown_));
  }

  std::string prefix_;
  std::string suffix_;
  std::string unknown_;
  bool fuse_unknown_;
  ByteFallback fallback_;
  bool has_all_bytes_;
  Frozen<TokenId> by_character_;
  std::optional<PairFilter> joins_;
};

}  // namespace

std::unique_ptr<Model> make_character_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary,
                                          TableStore& store) {
  return std::make_unique<CharacterBpe>(bpe, vocabulary, store);
}

}  // namespace tokmill
