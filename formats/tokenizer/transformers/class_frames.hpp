#pragma once

#include "formats/tokenizer/transformers/classes.hpp"

/// The classes' templates, as TokenizerClass names them.
namespace tokmill::transformers {

/// By "add_bos_token" and "add_eos_token".
void frame_by_flags(Recipe& recipe, const Settings& settings);

void frame_gpt2(Recipe& recipe, const Settings& settings);
void frame_whisper(Recipe& recipe, const Settings& settings);
void frame_roberta(Recipe& recipe, const Settings& settings);
void frame_qwen(Recipe& recipe, const Settings& settings);
void frame_clip(Recipe& recipe, const Settings& settings);
void frame_llama(Recipe& recipe, const Settings& settings);
void frame_t5(Recipe& recipe, const Settings& settings);
void frame_xlm_roberta(Recipe& recipe, const Settings& settings);
void frame_bert(Recipe& recipe, const Settings& settings);

}  // namespace tokmill::transformers
