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
  const double fraction =
      packed.rows > 0 ? double(packed.padding) / double(packed.rows * options.length) : 0;
  console.info(fmt::format("{} in {} of {}; {} split; padding {}, or {:.2f}%{}",
                           counted(packed.packed_documents, "document"),
                           counted(packed.rows, "row"), grouped(options.length),
                           grouped(packed.split_documents), counted(packed.padding, "token"),
                           100 * fraction, options.pad_id ? "" : ", not written (see --pad-id)"));
  if (packed.empty_documents > 0)
    console.info(counted(packed.empty_documents, "empty document") + " left out");
  result.set("rows", packed.rows);
  result.set("padding", packed.padding);
  result.set("padding_fraction", fraction);
  result.set("split_documents", packed.split_documents);
  result.set("empty_documents", packed.empty_documents);
  console.print_result(result);
}

}  // namespace

Command pack_command() {
  const auto options = std::make_shared<PackOptions>();
  const Option pad_id{"--pad-id", "ID", "Fill each row with this (default: leave rows short)",
                      [&pad_id = options->pad_id](const std::string& text) {
                        pad_id = parse_integer<uint32_t>(text);
                        if (!pad_id) throw UsageError("{} is not an id", quote(text));
                      }};
  return {"pack",
          "Pack documents into rows of one length, by best fit",
          "  tokmill pack data/train -o data/packed --length 4096\n"
          "  tokmill pack data/train -o data/packed --length 2048 --pad-id 50256",
          {{"Packing",
            {dataset_argument(options->common.source), prefix_option(options->common.prefix),
             required(number("--length", "The ids in a row", options->length, 1, INT32_MAX - 1)),
             pad_id}},
           memory_options(options->common.memory)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
