#include <array>

#include "formats/base/utf8.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/models/bpe.hpp"
#include "lib/models/merging.hpp"

namespace tokmill {
namespace {

class ByteBpe final : public Model {
 public:
  ByteBpe(const spec::Bpe& bpe, const Vocabulary& vocabulary)
      : vocabulary_(vocabulary), merges_(bpe.merges), ignore_merges_(bpe.ignore_merges) {
    for (unsigned byte = 0; byte < 256; ++byte) {
      byte_ids_[byte] = vocabulary.find(alphabet_char(uint8_t(byte)));
    }
    for (size_t i = 0; i < byte_pairs_.size(); ++i) {
      byte_pairs_[i] = merges_.find(byte_ids_[i % 256], byte_ids_[i / 256]);
    }
  }

  void encode(std::string_view piece, Tokens out, ModelScratch& scratch) const override {
    const auto size = uint32_t(piece.size());
    if (ignore_merges_ && size <= vocabulary_.longest_token()) {
      scratch.text.clear();
      append_in_alphabet(scratch.text, piece);
      const TokenId whole = vocabulary_.find(scratch.text);
      if (whole != kNoToken) return out.add(whole, {0, size});
    }
    const std::span bytes(reinterpret_cast<const uint8_t*>(piece.data()), size);
    if (size > kShortPiece) {
      merge_long(merges_, bytes, byte_ids_.data(), out.ids, scratch.starts);
      scratch.starts.push_back(size);
      for (size_t i = 1; out.spans != nullptr && i < scratch.starts.size(); ++i) {
        out.spans->push_back({scratch.starts[i - 1], scratch.starts[i]});
      }
      return;
    }
    TokenId ids[kShortPiece];
    for (size_t i = 0; i < size; ++i) ids[i] = byte_ids_[bytes[i]];
    const auto first_merge = [&](size_t i) { return byte_pairs_[bytes[i] + 256U * bytes[i + 1]]; };
    for (uint64_t alive = merge_short(merges_, ids, size, first_merge); alive != 0;) {
      const auto at = uint32_t(std::countr_zero(alive));
      alive &= alive - 1;
      out.add(ids[at], {at, std::min(uint32_t(std::countr_zero(alive)), size)});
    }
  }

 private:
  const Vocabulary& vocabulary_;
  MergeTable merges_;
  bool ignore_merges_;
  std::array<TokenId, 256> byte_ids_{};
  Table<Merge> byte_pairs_{size_t{256} * 256};
};

}  // namespace

std::unique_ptr<Model> make_byte_bpe(const spec::Bpe& bpe, const Vocabulary& vocabulary) {
  return std::make_unique<ByteBpe>(bpe, vocabulary);
}

}  // namespace tokmill
