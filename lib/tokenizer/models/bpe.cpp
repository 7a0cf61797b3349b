#include "lib/tokenizer/models/bpe.hpp"

namespace tokmill {

TokenId Bpe::whole_token(std::string_view piece, ModelScratch& scratch) const {
  if (!ignore_merges_ || piece.size() > vocabulary_.longest_token()) return kNoToken;
  scratch.text.clear();
  spell(piece, scratch.text);
  return vocabulary_.find(scratch.text);
}

void Bpe::encode_all(std::span<const std::string_view> pieces, Buffer<TokenId>& ids,
                     Buffer<size_t>& ends, ModelScratch& scratch) const {
  constexpr size_t kGroup = ShortPiece::kMostAtOnce;
  ShortPiece loaded[kGroup];
  for (size_t first = 0; first < pieces.size(); first += kGroup) {
    const auto group = pieces.subspan(first, std::min(kGroup, pieces.size() - first));
    TokenId whole[kGroup];
    std::fill_n(whole, kGroup, kNoToken);
    if (ignore_merges_) {
      size_t spelled_ends[kGroup];
      scratch.text.clear();
      for (size_t i = 0; i < group.size(); ++i) {
        spell(group[i].substr(0, vocabulary_.longest_token() + 1), scratch.text);
        spelled_ends[i] = scratch.text.size();
      }
      std::string_view spelled[kGroup];
      for (size_t i = 0, begin = 0; i < group.size(); begin = spelled_ends[i++]) {
        spelled[i] = {scratch.text.data() + begin, spelled_ends[i] - begin};
      }
      vocabulary_.find_all({spelled, group.size()}, whole);
    }
    bool is_short[kGroup];
    ShortPiece* end = loaded;
    for (size_t i = 0; i < group.size(); ++i) {
      is_short[i] = whole[i] == kNoToken && load(group[i], *end, scratch);
      end += is_short[i];
    }
    ShortPiece::merge(merges_, {loaded, end});
    const ShortPiece* next = loaded;
    for (size_t i = 0; i < group.size(); ++i) {
      if (is_short[i]) {
        TokenId* out = ids.room_for(ShortPiece::kMostAtoms);
        next++->for_each_token([&](TokenId id, uint32_t) { *out++ = id; });
        ids.set_end(out);
      } else if (whole[i] != kNoToken) {
        ids.push_back(whole[i]);
      } else {
        encode(group[i], {ids}, scratch);
        scratch.recycle();
      }
      ends.push_back(ids.size());
    }
  }
}

}  // namespace tokmill
