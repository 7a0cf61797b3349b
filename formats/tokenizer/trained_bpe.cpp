#include "formats/tokenizer/trained_bpe.hpp"

#include "formats/tokenizer/patterns.hpp"
#include "formats/tokenizer/spelling.hpp"

namespace tokmill {
namespace {

Json byte_level(bool splits) {
  return Json::Object{{"type", "ByteLevel"},
                      {"add_prefix_space", false},
                      {"trim_offsets", true},
                      {"use_regex", splits}};
}

Json then_byte_level(const Json& step) {
  if (step.is_null()) return byte_level(false);
  return Json::Object{{"type", "Sequence"},
                      {"pretokenizers", Json::Array{step, byte_level(false)}}};
}

/// Whether one of the steps has this string as a value.
bool mentions(const TextSteps& steps, std::string_view value) {
  const std::string text = steps.normalizer.dump() + steps.pre_tokenizer.dump();
  return text.find(Json(value).dump()) != text.npos;
}

Json decoder_for(const TextSteps& steps) {
  if (!mentions(steps, kSpaceMarker)) return byte_level(true);
  const Json unmark = Json::Object{
      {"type", "Replace"}, {"pattern", Json::Object{{"String", kSpaceMarker}}}, {"content", " "}};
  const Json strip = Json::Object{{"type", "Strip"}, {"content", " "}, {"start", 1}, {"stop", 0}};
  Json::Array decoders{byte_level(true), unmark};
  if (mentions(steps, "Prepend") || (mentions(steps, "Metaspace") && !mentions(steps, "never")))
    decoders.push_back(strip);
  return Json::Object{{"type", "Sequence"}, {"decoders", decoders}};
}

}  // namespace

TextSteps TextSteps::splitting_by(std::string_view pattern) {
  if (pattern.empty() || pattern == patterns::kGpt2 || pattern == patterns::kR50k)
    return {{}, byte_level(true)};
  // To Hugging Face's regex engine, that pattern's {1,3}+ means something else.
  if (pattern == patterns::kCl100k) pattern = patterns::kLlama3;
  return {{},
          then_byte_level(Json::Object{{"type", "Split"},
                                       {"pattern", Json::Object{{"Regex", pattern}}},
                                       {"behavior", "Isolated"},
                                       {"invert", false}})};
}

TextSteps TextSteps::borrowed_from(const Json& tokenizer) {
  TextSteps steps{tokenizer["normalizer"], tokenizer["pre_tokenizer"]};
  if (!mentions(steps, "ByteLevel")) steps.pre_tokenizer = then_byte_level(steps.pre_tokenizer);
  return steps;
}

std::string TrainedBpe::dump() const {
  Json::Array added;
  for (TokenId id = 0; id < special_tokens; ++id) {
    added.emplace_back(Json::Object{{"id", id},
                                    {"content", vocabulary.token(id)},
                                    {"single_word", false},
                                    {"lstrip", false},
                                    {"rstrip", false},
                                    {"normalized", false},
                                    {"special", true}});
  }
  Json model = Json::Object{{"type", "BPE"},
                            {"dropout", {}},
                            {"unk_token", {}},
                            {"continuing_subword_prefix", {}},
                            {"end_of_word_suffix", {}},
                            {"fuse_unk", false},
                            {"byte_fallback", false},
                            {"ignore_merges", false}};
  Json root = Json::Object{{"version", "1.0"},
                           {"truncation", {}},
                           {"padding", {}},
                           {"added_tokens", added},
                           {"normalizer", steps.normalizer},
                           {"pre_tokenizer", steps.pre_tokenizer},
                           {"post_processor", {}},
                           {"decoder", decoder_for(steps)}};
  root.set("model", std::move(model));

  // As Json values, the two long lists would take ten times the memory.
  std::string text = root.dump(true);
  text.erase(text.find_last_not_of(" \n}") + 1);
  text += ",\n    \"vocab\": {";
  for (TokenId id = 0; id < vocabulary.id_end(); ++id) {
    append_json_string(text += id > 0 ? ",\n      " : "\n      ", vocabulary.token(id));
    text += ": " + std::to_string(id);
  }
  text += "\n    },\n    \"merges\": [";
  for (size_t i = 0; i < merges.size(); ++i) {
    append_json_string(text += i > 0 ? ",\n      [" : "\n      [",
                       vocabulary.token(merges[i].first));
    append_json_string(text += ", ", vocabulary.token(merges[i].second));
    text += ']';
  }
  return text += "\n    ]\n  }\n}\n";
}

}  // namespace tokmill
