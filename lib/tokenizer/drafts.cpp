#include "lib/tokenizer/drafts.hpp"

namespace tokmill {

float DraftResolver::resolve(Drafts& drafts, float score, Buffer<TokenId>& ids,
                             std::vector<size_t>& ends) {
  ids.recycle();
  ends.clear();
  if (unigram_ == nullptr) {
    ids.swap(drafts.values_);
    ends.swap(drafts.ends_);
    return 0;
  }
  size_t begin = 0;
  for (const size_t end : drafts.ends_) {
    const bool is_first = ends.empty();
    if (!is_first) score = 0;
    unigram_->resolve({drafts.values_.data() + begin, end - begin}, score, ids, scratch_);
    ends.push_back(ids.size());
    begin = end;
  }
  drafts.values_.recycle();
  drafts.ends_.clear();
  return score;
}

}  // namespace tokmill
