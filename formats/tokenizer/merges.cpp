#include "formats/tokenizer/merges.hpp"

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"

namespace tokmill {
namespace {

/// How many tokens are looked up at once.
constexpr size_t kBatch = 192;

}  // namespace

MergeList::MergeList(const Vocabulary& vocabulary, size_t prefix_size, size_t expected_merges)
    : vocabulary_(vocabulary), prefix_size_(prefix_size) {
  merges_.reserve(expected_merges);
}

void MergeList::add(std::string_view left, std::string_view right) {
  const std::string_view tail = right.substr(std::min(prefix_size_, right.size()));
  joined_.append(left).append(tail);
  for (const std::string_view token : {left, right, tail}) pending_.push_back(token);
  if (pending_.size() == kBatch) resolve_pending();
}

void MergeList::add_line(std::string_view line) {
  if (line.starts_with("#version")) return;
  const size_t space = line.find(' ');
  if (space == std::string_view::npos || space != line.rfind(' ')) {
    throw Error("merge {} is not two tokens: {}", merges_.size() + pending_.size() / 3 + 1,
                quote(line));
  }
  add(line.substr(0, space), line.substr(space + 1));
}

void MergeList::resolve_pending() {
  for (size_t i = 0, at = 0; i < pending_.size(); at += pending_[i + 2].size(), i += 3) {
    pending_[i + 2] = {joined_.data() + at, pending_[i].size() + pending_[i + 2].size()};
  }
  TokenId ids[kBatch];
  vocabulary_.find_all(pending_, ids);
  for (size_t i = 0; i < pending_.size(); ++i) {
    if (ids[i] == kNoToken) {
      throw Error("merge {} needs the token {}, which is not in the vocabulary", merges_.size() + 1,
                  quote(pending_[i]));
    }
    if (i % 3 == 2) merges_.push_back({ids[i - 2], ids[i - 1], ids[i], uint32_t(merges_.size())});
  }
  if (merges_.size() > spec::kRankLimit)
    throw Error("there are more than {} merges", spec::kRankLimit);
  pending_.clear();
  joined_.clear();
}

std::vector<spec::Merge> MergeList::finish() {
  resolve_pending();
  return std::move(merges_);
}

void check_token_sizes(const Vocabulary& vocabulary) {
  if (vocabulary.longest_token() <= kLongestToken) return;
  throw Error("a token has {} bytes, and the limit is {}", vocabulary.longest_token(),
              kLongestToken);
}

std::vector<spec::Merge> derive_merges(const Vocabulary& vocabulary,
                                       std::span<const uint32_t> ranks) {
  check_token_sizes(vocabulary);
  const auto takes_part = [&](TokenId id) {
    return id != kNoToken && ranks[id] < spec::kRankLimit;
  };
  std::vector<spec::Merge> merges;
  std::vector<spec::Merge> candidates;
  std::vector<std::string_view> halves;
  TokenId found[kBatch];
  // The left halves first: where one is no token, its right half need not be sought.
  const auto resolve = [&] {
    vocabulary.find_all(halves, found);
    size_t kept = 0;
    for (size_t i = 0; i < halves.size(); ++i) {
      if (!takes_part(candidates[i].left = found[i])) continue;
      halves[kept] = vocabulary.token(candidates[i].merged).substr(halves[i].size());
      candidates[kept++] = candidates[i];
    }
    vocabulary.find_all({halves.data(), kept}, found);
    for (size_t i = 0; i < kept; ++i) {
      if (takes_part(candidates[i].right = found[i])) merges.push_back(candidates[i]);
    }
    candidates.clear();
    halves.clear();
  };
  for (TokenId id = 0; id < ranks.size(); ++id) {
    const std::string_view token = takes_part(id) ? vocabulary.token(id) : "";
    for (size_t cut = 1; cut < token.size(); ++cut) {
      if (utf8::is_continuation(token[cut])) continue;
      halves.push_back(token.substr(0, cut));
      candidates.push_back({.merged = id, .rank = ranks[id]});
      if (halves.size() == kBatch) resolve();
    }
  }
  resolve();
  return merges;
}

}  // namespace tokmill
