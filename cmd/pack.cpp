#include "lib/transform/pack.hpp"

#include "cmd/dataset_commands.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "formats/base/strings.hpp"

namespace tokmill::cmd {
namespace {

void run(const PackOptions& options, Console& console) {
  const PackResult packed = pack(options, console.run_options());
  Json result = describe_written(console, options.common.prefix, packed.manifest);
  const double padded = fraction(packed.padding, packed.rows * options.length);
  console.info(fmt::format("{} in {} of {}; {} split; padding {}, or {:.2f}%{}",
                           counted(packed.packed_documents, "document"),
                           counted(packed.rows, "row"), grouped(options.length),
                           grouped(packed.split_documents), counted(packed.padding, "token"),
                           100 * padded, packed.pad_id ? "" : ", not written (see --pad-id)"));
  if (packed.empty_documents > 0)
    console.info(counted(packed.empty_documents, "empty document") + " left out");
  result.set("rows", packed.rows);
  result.set("padding", packed.padding);
  result.set("padding_fraction", padded);
  result.set("pad_id", packed.pad_id ? Json(*packed.pad_id) : Json());
  result.set("split_documents", packed.split_documents);
  result.set("empty_documents", packed.empty_documents);
  console.print_result(result);
}

}  // namespace

Command pack_command() {
  const auto options = std::make_shared<PackOptions>();
  const Option pad_id{"--pad-id", "ID",
                      "Fill each row with this, or eos or pad (default: leave rows short)",
                      [&job = *options](const std::string& text) {
                        job.pad_id = parse_integer<uint32_t>(text);
                        if (const auto* named = row_named(kPadTokens, text))
                          job.pad_token = named->value;
                        if (!job.pad_id && !job.pad_token)
                          throw UsageError("{} is not an id, eos or pad", quote(text));
                      }};
  return {"pack",
          "Pack documents into rows of one length, by best fit",
          "  tokmill pack data/train -o data/packed --length 4096\n"
          "  tokmill pack data/train -o data/packed --length 2048 --pad-id eos",
          {{"Packing",
            {dataset_argument(options->common.source), prefix_option(options->common.prefix),
             required(token_length("--length", "The ids in a row", options->length, INT32_MAX - 1)),
             pad_id, force_option(options->common.force)}},
           tokenizer_options(options->tokenizer, "For eos and pad (default: the manifest's)"),
           memory_options(options->common.memory)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
