#include "formats/tokenizer/merges.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {

void add_merge(spec::Bpe& bpe, const Vocabulary& vocabulary, std::string_view left,
               std::string_view right) {
  const auto rank = uint32_t(bpe.merges.size());
  if (rank >= spec::kRankLimit) throw Error("there are more than {} merges", rank);
  const auto id_of = [&](std::string_view token) {
    const TokenId id = vocabulary.find(token);
    if (id != kNoToken) return id;
    throw Error("merge {} needs the token {}, which is not in the vocabulary", rank + 1,
                quote(token));
  };
  std::string merged(left);
  merged += right.substr(std::min(bpe.continuing_prefix.size(), right.size()));
  bpe.merges.push_back({id_of(left), id_of(right), id_of(merged), rank});
}

void add_merge_line(spec::Bpe& bpe, const Vocabulary& vocabulary, std::string_view line) {
  if (line.starts_with("#version")) return;
  const size_t space = line.find(' ');
  if (space == std::string_view::npos || space != line.rfind(' ')) {
    throw Error("merge {} is not two tokens: {}", bpe.merges.size() + 1, quote(line));
  }
  add_merge(bpe, vocabulary, line.substr(0, space), line.substr(space + 1));
}

std::vector<spec::Merge> derive_merges(const Vocabulary& vocabulary,
                                       std::span<const uint32_t> ranks) {
  const auto takes_part = [&](TokenId id) {
    return id != kNoToken && ranks[id] < spec::kRankLimit;
  };
  std::vector<spec::Merge> merges;
  for (TokenId id = 0; id < ranks.size(); ++id) {
    if (!takes_part(id)) continue;
    const std::string_view token = vocabulary.token(id);
    for (size_t cut = 1; cut < token.size(); ++cut) {
      if (utf8::is_continuation(token[cut])) continue;
      const TokenId left = vocabulary.find(token.substr(0, cut));
      if (!takes_part(left)) continue;
      const TokenId right = vocabulary.find(token.substr(cut));
      if (takes_part(right)) merges.push_back({left, right, id, ranks[id]});
    }
  }
  return merges;
}

}  // namespace tokmill
