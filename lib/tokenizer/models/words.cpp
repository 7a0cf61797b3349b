#include "lib/tokenizer/models/words.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/tokenizer/match/trie.hpp"

namespace tokmill {
namespace {

void add_unknown(TokenId id, std::string_view unknown, std::string_view piece, Tokens out) {
  if (id == kNoToken) {
    throw Error("{} needs the unknown token {}, which the vocabulary lacks", quote(piece),
                quote(unknown));
  }
  out.add(id, {0, uint32_t(piece.size())});
}

Trie tokens_after(std::string_view prefix, const Vocabulary& vocabulary) {
  std::vector<Trie::Entry> entries;
  vocabulary.for_each([&](std::string_view token, TokenId id) {
    if (token.starts_with(prefix)) entries.push_back({token.substr(prefix.size()), id});
  });
  return Trie(entries);
}

class WordPiece final : public Model {
 public:
  WordPiece(spec::WordPiece settings, const Vocabulary& vocabulary, TableStore& store)
      : settings_(std::move(settings)),
        unknown_(vocabulary.find(settings_.unknown)),
        openings_(store.keep([&] { return tokens_after("", vocabulary); })),
        continuations_(
            store.keep([&] { return tokens_after(settings_.continuing_prefix, vocabulary); })) {}

  void encode(std::string_view piece, Tokens out, ModelScratch& /*scratch*/) const override {
    const size_t first = out.ids.size();
    bool fits =
        piece.size() <= settings_.longest_word || utf8::count(piece) <= settings_.longest_word;
    for (uint32_t at = 0; fits && at < piece.size();) {
      const auto [id, size] =
          (at == 0 ? openings_ : continuations_).longest_prefix(piece.substr(at));
      out.add(id, {at, at + uint32_t(size)});
      at += uint32_t(size);
      fits = size > 0;
    }
    if (fits) return;
    if (out.spans != nullptr) out.spans->resize(out.spans->size() - (out.ids.size() - first));
    out.ids.resize(first);
    add_unknown(unknown_, settings_.unknown, piece, out);
  }

 private:
  spec::WordPiece settings_;
  TokenId unknown_;
  Trie openings_;
  Trie continuations_;
};

class WordLevel final : public Model {
 public:
  WordLevel(spec::WordLevel settings, const Vocabulary& vocabulary)
      : settings_(std::move(settings)), vocabulary_(vocabulary) {}

  void encode(std::string_view piece, Tokens out, ModelScratch& /*scratch*/) const override {
    TokenId id = vocabulary_.find(piece);
    if (id == kNoToken) id = settings_.unknown_id;
    if (id == kNoToken)
      return add_unknown(vocabulary_.find(settings_.unknown), settings_.unknown, piece, out);
    out.add(id, {0, uint32_t(piece.size())});
  }

 private:
  spec::WordLevel settings_;
  const Vocabulary& vocabulary_;
};

}  // namespace

std::unique_ptr<Model> make_wordpiece(const spec::WordPiece& wordpiece,
                                      const Vocabulary& vocabulary, TableStore& store) {
  return std::make_unique<WordPiece>(wordpiece, vocabulary, store);
}

std::unique_ptr<Model> make_word_level(const spec::WordLevel& words, const Vocabulary& vocabulary) {
  return std::make_unique<WordLevel>(words, vocabulary);
}

}  // namespace tokmill
