#include <atomic>
#include <optional>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/tokenizer/models/bpe.hpp"

namespace tokmill {
namespace {

class ByteBpe final : public Bpe {
 public:
  ByteBpe(const spec::Bpe& bpe, const Vocabulary& vocabulary, TableStore& store)
      : Bpe(bpe, vocabulary, store),
        bytes_(store.keep([&] { return ByteAtoms(merges_, alphabet_ids(vocabulary)); })) {}

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override {
    const auto size = uint32_t(piece.size());
    if (const TokenId whole = whole_token(piece, scratch); whole != kNoToken)
      return out.add(whole, {0, size});
    if (out.spans == nullptr && seed(piece, scratch))
      return merge_long(merges_, scratch.symbols, out.ids, scratch.starts);
    merge_long(merges_, bytes_, piece, out.ids, scratch.starts);
    scratch.starts.push_back(size);
    for (size_t i = 1; out.spans != nullptr && i < scratch.starts.size(); ++i) {
      out.spans->push_back({scratch.starts[i - 1], scratch.starts[i]});
    }
  }

 private:
  void spell(std::string_view piece, std::string& out) const override {
    append_in_alphabet(out, piece);
  }

  /// Sets `scratch.symbols` to the piece's atoms, unless plain bytes will do as well. Seeds take
  /// some milliseconds to prepare, so they wait until the text has shown a need.
  bool seed(std::string_view piece, ModelScratch& scratch) const {
    constexpr size_t kWorthwhile = size_t{64} << 10;
    if (uint8_t(piece.back() | piece[piece.size() / 2]) < 0x80 || !vocabulary_.ids_are_unique())
      return false;
    if (scratch.seeds == nullptr) {
      scratch.unseeded_bytes += piece.size();
      if (!has_threats_ && scratch.unseeded_bytes >= kWorthwhile) find_threats();
      if (!has_threats_) return false;
      scratch.seeds = std::make_unique<CharacterSeeds>(merges_, bytes_.ids(), *threats_);
    }
    scratch.symbols.clear();
    scratch.symbols.set_end(
        scratch.seeds->write_atoms(piece, scratch.symbols.room_for(piece.size() + 1)));
    return true;
  }

  /// Only the first thread to ask does it. The others go on without seeds meanwhile.
  void find_threats() const {
    if (is_finding_threats_.exchange(true)) return;
    threats_.emplace(merges_, edges());
    has_threats_ = true;
  }

  std::vector<EdgeThreats::Edges> edges() const {
    std::vector<EdgeThreats::Edges> all(vocabulary_.id_end());
    for (TokenId id = 0; id < all.size(); ++id) {
      const std::string_view token = vocabulary_.token(id);
      if (token.empty()) continue;
      // A token that is not all of the alphabet never arises, so it does no harm to get it wrong.
      all[id] = {alphabet_byte(utf8::first(token)).value_or(0),
                 alphabet_byte(utf8::last(token)).value_or(0), token.size() <= 6};
    }
    return all;
  }

  bool load(std::string_view piece, ShortPiece& out, ModelScratch& scratch) const override {
    if (piece.size() <= 3 * ShortPiece::kMostAtoms && seed(piece, scratch))
      return load_atoms(scratch.symbols, out);
    if (piece.size() > ShortPiece::kMostAtoms) return false;
    bytes_.load(piece, out);
    return true;
  }

  ByteAtoms bytes_;
  mutable std::optional<EdgeThreats> threats_;
  mutable std::atomic<bool> is_finding_threats_ = false;
  mutable std::atomic<bool> has_threats_ = false;
};

}  // namespace

std::unique_ptr<Model> make_byte_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary,
                                     TableStore& store) {
  return std::make_unique<ByteBpe>(bpe, vocabulary, store);
}

}  // namespace tokmill
