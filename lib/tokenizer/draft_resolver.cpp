#include "lib/tokenizer/draft_resolver.hpp"

namespace tokmill {

void DraftResolver::resolve(Buffer<TokenId>& ids, std::vector<size_t>& ends, float& running_score) {
  if (unigram_ == nullptr) return;
  drafts_.swap(ids);
  ids.clear();
  size_t begin = 0;
  for (size_t& end : ends) {
    if (&end != ends.data()) running_score = 0;
    unigram_->resolve({drafts_.data() + begin, end - begin}, running_score, ids, scratch_);
    begin = std::exchange(end, ids.size());
  }
}

}  // namespace tokmill
