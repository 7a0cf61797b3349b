#pragma once

#include "formats/base/json.hpp"
#include "formats/tokenizer/spec.hpp"

/// The parts of tokenizer.json around the model. Each function appends the steps of one component,
/// which may be null or a Sequence.
namespace tokmill {

void add_normalizer(TokenizerSpec& out, const Json& component);
void add_pre_tokenizer(TokenizerSpec& out, const Json& component);
void add_post_processor(TokenizerSpec& out, const Json& component);
void add_decoder(TokenizerSpec& out, const Json& component);

/// What an unknown character scores in Hugging Face's Unigram. There must be some `scores`.
double unknown_score_for(std::span<const double> scores);

/// RoBERTa has two separators between a pair, and only one type of segment.
void set_bert_template(spec::Template& out, TokenId first, TokenId separator, bool as_roberta);

}  // namespace tokmill
