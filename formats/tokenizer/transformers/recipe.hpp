#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/base/json.hpp"
#include "formats/tokenizer/spec.hpp"

namespace tokmill::transformers {

/// The large parts of a model, which recipes share.
struct Tables {
  Vocabulary vocabulary;
  std::vector<spec::Merge> merges;
  std::vector<double> scores;  ///< Empty unless it is a Unigram's.
};

/// A tokenizer in the form in which Transformers changes it. It is cheap to copy.
class Recipe {
 public:
  Recipe() = default;
  /// `components` are as read_tokenizer_json() gives them.
  Recipe(TokenizerSpec spec, const Json& components);

  /// Gives the tables away, so no other recipe that shares them may be used afterwards.
  TokenizerSpec finish() &&;

  /// The id of an added token or one of the model's, or kNoToken.
  TokenId find(const std::string& content) const;
  std::string token(TokenId id) const;

  const std::vector<spec::AddedToken>& added_tokens() const { return added_; }
  /// Null if there is none.
  const spec::AddedToken* find_added(const std::string& content) const;
  /// As the tokenizers library adds it: a known token keeps its id and takes the new flags, and
  /// another gets the next id, whatever the configs say.
  void add(spec::AddedToken token);
  /// With the id that it has.
  void put(spec::AddedToken token);
  void forget_added_tokens();

  // As in tokenizer.json:
  Json normalizer;
  Json pre_tokenizer;
  Json decoder;

  spec::Model model;  ///< Without its merges or scores.
  std::shared_ptr<Tables> tables;
  spec::Template framing;
  bool splits_special_tokens = false;
  std::string eos_token;

 private:
  std::vector<spec::AddedToken> added_;
  std::unordered_map<std::string, size_t> places_;  // In added_, by content.
  TokenId added_end_ = 0;
};

}  // namespace tokmill::transformers
