#include "lib/encode/encode_settings.hpp"

#include "formats/base/error.hpp"
#include "lib/corpus/settings.hpp"
#include "lib/sinks/export.hpp"

namespace tokmill {

Json describe_options(const EncodeOptions& options, std::span<const Input> inputs,
                      DatasetShape shape, const Framing& framing, const Tokenizer& tokenizer) {
  const auto list = [](const std::vector<TokenId>& ids) {
    return Json::Array(ids.begin(), ids.end());
  };
  const Json ends = describe_ends(framing, tokenizer);
  Json settings;
  shape.describe(settings);
  describe_reading(options.input, inputs, settings);
  settings.set("special_tokens",
               row_of(kSpecialTokenTreatments, options.tokens.special_tokens).name);
  settings.set("sequence_prefix", list(framing.prefix));
  settings.set("sequence_suffix", list(framing.suffix));
  settings.set("bos", ends["bos"]);
  settings.set("eos", ends["eos"]);
  settings.set("max_length", framing.max_length);
  settings.set("stride", framing.stride);
  settings.set("offsets", framing.offsets);
  framing.limits.describe(settings);
  if (options.origins) settings.set("origins", true);
  if (options.tokens.has_ids) settings.set("ids", framing.has_mask ? "with a mask" : "alone");
  return settings;
}

void check_format(const EncodeOptions& options, DatasetFormat format) {
  if (options.offsets && options.tokens.is_chat) throw UsageError("--offsets is not for --chat");
  if (options.offsets && !can_hold(format, kOffsetsLayer))
    throw UsageError("--offsets needs the megatron or fairseq format");
  if (options.offsets && options.tokens.has_ids) throw UsageError("ids have no --offsets");
  if (options.origins && !can_hold(format, kOriginsLayer))
    throw UsageError("--origins and --keep need the megatron or fairseq format");
  if (options.tokens.has_mask && !can_hold(format, kMaskLayer))
    throw UsageError("the {} format has no mask; choose another", name_of(format));
  const bool needs_mask =
      options.tokens.is_chat && options.tokens.chat.train_on != chat::TrainOn::kAll;
  if (needs_mask && !can_hold(format, kMaskLayer)) {
    throw UsageError(
        "the {} format has no mask, so all tokens would be trained; choose another, or pass "
        "--train-on all",
        name_of(format));
  }
  check_can_write(format);
}

DatasetShape shape_of_shard(const DatasetShape& whole, Json& shard, const RunOptions& run) {
  if (!is_foreign(whole.format)) return whole;
  Json merged;
  whole.describe(merged);
  shard.set("merged", merged);
  run.note(fmt::format("a shard is in the megatron format; merge makes {} of them all",
                       name_of(whole.format)));
  return whole.of(kIdsLayer);
}

}  // namespace tokmill
