#include <array>

#include "formats/tokenizer/spelling.hpp"
#include "lib/models/bpe.hpp"

namespace tokmill {
namespace {

class ByteBpe final : public Bpe {
 public:
  ByteBpe(const spec::Bpe& bpe, const Vocabulary& vocabulary) : Bpe(bpe, vocabulary) {
    for (unsigned byte = 0; byte < 256; ++byte) {
      byte_ids_[byte] = vocabulary.find(alphabet_char(uint8_t(byte)));
    }
    for (size_t i = 0; i < byte_pairs_.size(); ++i) {
      byte_pairs_[i] = merges_.find(byte_ids_[i % 256], byte_ids_[i / 256]);
    }
  }

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override {
    const auto size = uint32_t(piece.size());
    if (const TokenId whole = whole_token(piece, scratch); whole != kNoToken)
      return out.add(whole, {0, size});
    const std::span bytes(reinterpret_cast<const uint8_t*>(piece.data()), size);
    merge_long(merges_, bytes, byte_ids_.data(), out.ids, scratch.starts);
    scratch.starts.push_back(size);
    for (size_t i = 1; out.spans != nullptr && i < scratch.starts.size(); ++i) {
      out.spans->push_back({scratch.starts[i - 1], scratch.starts[i]});
    }
  }

 private:
  void spell(std::string_view piece, std::string& out) const override {
    append_in_alphabet(out, piece);
  }

  bool load(std::string_view piece, ShortPiece& out, ModelScratch& /*scratch*/) const override {
    if (piece.size() > ShortPiece::kMostAtoms) return false;
    TokenId* ids = out.reset(piece.size());
    const auto* bytes = reinterpret_cast<const uint8_t*>(piece.data());
    ids[0] = byte_ids_[bytes[0]];
    for (size_t i = 1; i < piece.size(); ++i) {
      ids[i] = byte_ids_[bytes[i]];
      out.set_pair(i - 1, byte_pairs_[bytes[i - 1] + 256U * bytes[i]]);
    }
    return true;
  }

  std::array<TokenId, 256> byte_ids_{};
  Table<Merge> byte_pairs_{size_t{256} * 256};
};

}  // namespace

std::unique_ptr<Model> make_byte_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary) {
  return std::make_unique<ByteBpe>(bpe, vocabulary);
}

}  // namespace tokmill
