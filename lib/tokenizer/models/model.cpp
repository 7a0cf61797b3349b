#include "lib/tokenizer/models/model.hpp"

#include "formats/base/strings.hpp"
#include "formats/tokenizer/spelling.hpp"
#include "lib/tokenizer/models/bpe.hpp"
#include "lib/tokenizer/models/running_unigram.hpp"
#include "lib/tokenizer/models/unigram.hpp"
#include "lib/tokenizer/models/words.hpp"

namespace tokmill {
namespace {

class BytesModel final : public Model {
 public:
  void encode(std::string_view piece, Tokens out, ModelScratch& /*scratch*/) const override {
    const auto* bytes = reinterpret_cast<const uint8_t*>(piece.data());
    out.ids.set_end(std::copy_n(bytes, piece.size(), out.ids.room_for(piece.size())));
    for (uint32_t i = 0; out.spans != nullptr && i < piece.size(); ++i)
      out.spans->push_back({i, i + 1});
  }
  bool can_cut(Seam /*seam*/) const override { return true; }
};

}  // namespace

void Model::encode_all(std::span<const std::string_view> pieces, Buffer<TokenId>& ids,
                       Buffer<size_t>& ends, ModelScratch& scratch) const {
  for (const std::string_view piece : pieces) {
    encode(piece, {ids}, scratch);
    ends.push_back(ids.size());
  }
  scratch.recycle();
}

bool takes_raw_bytes(const spec::Model& model, const Vocabulary& vocabulary) {
  const auto* bpe = std::get_if<spec::Bpe>(&model);
  if (bpe == nullptr || !bpe->continuing_prefix.empty() || !bpe->end_suffix.empty()) return false;
  const auto ids = alphabet_ids(vocabulary);
  return std::find(ids.begin(), ids.end(), kNoToken) == ids.end();
}

std::unique_ptr<Model> make_model(const spec::Model& model, const Vocabulary& vocabulary,
                                  bool raw_bytes, TableStore& store) {
  return std::visit(
      Overloaded{
          [&](const spec::Bpe& bpe) {
            return raw_bytes ? make_byte_bpe(bpe, vocabulary, store)
                             : make_character_bpe(bpe, vocabulary, store);
          },
          [&](const spec::Unigram& unigram) -> std::unique_ptr<Model> {
            if (unigram.running_float_score)
              return std::make_unique<RunningUnigram>(unigram, vocabulary, store);
            return std::make_unique<Unigram>(unigram, vocabulary, store);
          },
          [&](const spec::WordPiece& pieces) { return make_wordpiece(pieces, vocabulary, store); },
          [&](const spec::WordLevel& words) { return make_word_level(words, vocabulary); },
          [](spec::Bytes) -> std::unique_ptr<Model> { return std::make_unique<BytesModel>(); },
      },
      model);
}

}  // namespace tokmill
