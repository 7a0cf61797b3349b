#pragma once

#include <string>
#include <vector>

#include "lib/transform/curate/folding.hpp"

namespace tokmill {

/// Hashes each run of n words, in texts that come in pieces. The hashes are the same on every
/// machine, however a text is cut. For one thread.
class WordGrams {
 public:
  static constexpr size_t kMostWords = 200;

  WordGrams(size_t n, Punctuation punctuation);

  /// Forgets a text that has not had its last piece.
  void restart();
  /// Gives the hashes of the runs that end in this piece, which are valid until the next call. Any
  /// piece after the last starts a new text.
  std::span<const uint64_t> add(std::string_view piece, bool is_last);

  /// The words of one of those runs.
  std::string spell(size_t run) const;
  /// After the last piece: how many words the text has.
  uint64_t words() const { return count_; }
  /// Likewise, if that is fewer than n: a hash of them all.
  uint64_t hash_of_all() const;

 private:
  void carry_over();
  void find_edges(size_t limit);
  std::string_view word(size_t index) const;

  size_t n_;
  Punctuation punctuation_;
  uint64_t power_ = 1;  // The factor of the sums, to the n.
  bool has_ended_ = true;
  uint64_t count_ = 0;

  Buffer<char> folded_;     // From the start of a word.
  size_t split_ = 0;        // How much of that is in `edges_`.
  Buffer<uint64_t> edges_;  // Where each word begins and ends.
  /// The starts of the last words of earlier pieces, fewer than n.
  std::vector<std::string> earlier_;
  /// A polynomial in the hashes of all words: before those earlier ones, and after each word since.
  Buffer<uint64_t> sums_;
  Buffer<uint64_t> runs_;
};

}  // namespace tokmill
