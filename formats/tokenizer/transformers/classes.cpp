#include "formats/tokenizer/transformers/classes.hpp"

#include "formats/tokenizer/transformers/class_frames.hpp"
#include "formats/tokenizer/transformers/class_steps.hpp"

namespace tokmill::transformers {
namespace {

using Again = TokenizerClass::Again;
using Strings = TokenizerClass::Strings;

constexpr std::string_view kGpt2Defaults =
    R"({"unk_token": "<|endoftext|>", "bos_token": "<|endoftext|>", "eos_token": "<|endoftext|>"})";
constexpr std::string_view kQwenDefaults =
    R"({"unk_token": "<|endoftext|>", "eos_token": "<|endoftext|>", "pad_token": "<|endoftext|>"})";
constexpr std::string_view kRobertaDefaults = R"({
    "bos_token": "<s>", "eos_token": "</s>", "sep_token": "</s>", "cls_token": "<s>",
    "unk_token": "<unk>", "pad_token": "<pad>", "mask_token": "<mask>", "trim_offsets": true})";

/// To add a class: read its constructors in both versions and its converter in 4, add a row here,
/// and add it to tests/parity/model_folders.py.
constexpr TokenizerClass kClasses[] = {
    {.names = "PreTrained Bloom"},
    {.names = "GPT2 CodeGen",
     .file = "vocab.json",
     .defaults = kGpt2Defaults,
     .build = build_gpt2,
     .frame = frame_gpt2,
     .strings_in_4 = Strings::kAlwaysNormalized},
    {.names = "Whisper",
     .file = "vocab.json",
     .defaults = kGpt2Defaults,
     .build = build_gpt2,
     .frame = frame_whisper,
     .strings_in_4 = Strings::kAlways},
    {.names = "Roberta Bart Longformer LED",
     .file = "vocab.json",
     .defaults = kRobertaDefaults,
     .build = build_gpt2,
     .frame = frame_roberta,
     .strings_in_4 = Strings::kAlwaysNormalized,
     .mask_strips_left_in_4 = true},
    {.names = "Qwen2",
     .file = "vocab.json",
     .defaults = kQwenDefaults,
     .build = build_qwen2,
     .frame = frame_qwen,
     .strings_in_4 = Strings::kAlways,
     .again_in_5 = Again::kWithoutFlags},
    {.names = "Qwen3_5", .defaults = kQwenDefaults, .build = build_qwen35, .frame = frame_qwen},
    {.names = "GPTNeoX",
     .file = "vocab.json",
     .defaults = R"({
         "unk_token": "<|endoftext|>", "bos_token": "<|endoftext|>", "eos_token": "<|endoftext|>",
         "5": {"pad_token": "<|padding|>"}})",
     .build = build_neox,
     .frame = frame_by_flags,
     .converts_in_4 = false},
    {.names = "Cohere",
     .file = "vocab.json",
     .defaults = R"({
         "unk_token": "<UNK>", "bos_token": "<BOS_TOKEN>", "eos_token": "<|END_OF_TURN_TOKEN|>",
         "4": {"add_bos_token": true},
         "5": {"pad_token": "<PAD>", "cls_token": "<CLS>", "sep_token": "<SEP>",
               "mask_token": "<MASK_TOKEN>"}})",
     .build = build_cohere,
     .amend_in_4 = amend_cohere,
     .frame = frame_llama,
     .converts_in_4 = false,
     .again_in_5 = Again::kAsNamed},
    {.names = "CLIP",
     .file = "vocab.json",
     .defaults = R"({
         "unk_token": "<|endoftext|>", "bos_token": "<|startoftext|>",
         "eos_token": "<|endoftext|>", "pad_token": "<|endoftext|>"})",
     .build = build_clip,
     .frame = frame_clip,
     .strings_in_4 = Strings::kAlwaysNormalized},
    {.names = "Llama",
     .file = "tokenizer.model",
     .defaults = R"({
         "unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>",
         "4": {"add_bos_token": true}})",
     .build = build_llama,
     .frame = frame_llama,
     .arrange = arrange_llama,
     .converts_for_prefix_in_4 = true,
     .strings_in_4 = Strings::kAlways},
    {.names = "Gemma",
     .file = "tokenizer.model",
     .defaults = R"({
         "unk_token": "<unk>", "bos_token": "<bos>", "eos_token": "<eos>", "pad_token": "<pad>",
         "4": {"add_bos_token": true}, "5": {"mask_token": "<mask>"}})",
     .build = build_gemma,
     .frame = frame_llama,
     .arrange = arrange_gemma,
     .strings_in_4 = Strings::kAlways},
    {.names = "T5 MT5",
     .file = "spiece.model",
     .defaults = R"({
         "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>", "extra_ids": 100})",
     .build = build_t5,
     .frame = frame_t5,
     .arrange = arrange_t5,
     .is_unigram = true,
     .has_extra_ids = true,
     .converts_for_prefix_in_4 = true,
     .strings_in_4 = Strings::kAlways},
    {.names = "XLMRoberta",
     .file = "sentencepiece.bpe.model",
     .defaults = kRobertaDefaults,
     .build = build_xlm_roberta,
     .frame = frame_xlm_roberta,
     .arrange = arrange_xlm_roberta,
     .is_unigram = true,
     .mask_strips_left_in_4 = true},
    {.names = "Bert DistilBert Electra MobileBert SqueezeBert",
     .file = "vocab.txt",
     .defaults = R"({
         "unk_token": "[UNK]", "sep_token": "[SEP]", "pad_token": "[PAD]", "cls_token": "[CLS]",
         "mask_token": "[MASK]", "do_lower_case": true, "tokenize_chinese_chars": true})",
     .build = build_bert,
     .amend_in_4 = amend_bert,
     .frame = frame_bert},
};

}  // namespace

bool is_among(std::string_view word, std::string_view list) {
  return (' ' + std::string(list) + ' ').find(' ' + std::string(word) + ' ') != std::string::npos &&
         !word.empty() && word.find(' ') == word.npos;
}

const TokenizerClass* find_class(std::string_view name) {
  if (name.empty() || name == "TokenizersBackend") return &kClasses[0];
  if (!name.ends_with("Tokenizer")) return nullptr;
  name.remove_suffix(std::string_view("Tokenizer").size());
  for (const TokenizerClass& candidate : kClasses) {
    if (is_among(name, candidate.names)) return &candidate;
  }
  return nullptr;
}

}  // namespace tokmill::transformers
