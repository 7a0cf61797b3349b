#pragma once

#include "formats/tokenizer/transformers/classes.hpp"

/// The classes' own steps and vocabularies, as TokenizerClass names them.
namespace tokmill::transformers {

void build_gpt2(Recipe& recipe, const Settings& settings);
void build_qwen2(Recipe& recipe, const Settings& settings);
void build_qwen35(Recipe& recipe, const Settings& settings);
void build_neox(Recipe& recipe, const Settings& settings);
void build_cohere(Recipe& recipe, const Settings& settings);
void build_clip(Recipe& recipe, const Settings& settings);
void build_llama(Recipe& recipe, const Settings& settings);
void build_gemma(Recipe& recipe, const Settings& settings);
void build_t5(Recipe& recipe, const Settings& settings);
void build_xlm_roberta(Recipe& recipe, const Settings& settings);
void build_bert(Recipe& recipe, const Settings& settings);

void amend_cohere(Recipe& recipe, const Settings& settings);
void amend_bert(Recipe& recipe, const Settings& settings);

void arrange_llama(std::vector<ScoredPiece>& pieces, const Settings& settings);
void arrange_gemma(std::vector<ScoredPiece>& pieces, const Settings& settings);
void arrange_t5(std::vector<ScoredPiece>& pieces, const Settings& settings);
void arrange_xlm_roberta(std::vector<ScoredPiece>& pieces, const Settings& settings);

/// T5's <extra_id_0> and so on. None for a class without "extra_ids".
std::vector<std::string> extra_id_tokens(const Settings& settings);

}  // namespace tokmill::transformers
