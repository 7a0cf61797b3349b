#include "lib/compat/fairseq/sides.hpp"

#include "formats/base/error.hpp"

namespace tokmill {
namespace {

bool is_in_the_way(const FairseqOptions& options, const FairseqOptions::Side& side) {
  return side.dictionary.empty() && status_of(dictionary_path(options, side));
}

[[noreturn]] void refuse_to_replace(const FairseqOptions& options,
                                    const FairseqOptions::Side& side) {
  throw Error(
      "{0} already exists, and will not be overwritten; remove it, choose another --destdir, "
      "or reuse it with --{1}dict {0}",
      dictionary_path(options, side), &side == &options.source ? "src" : "tgt");
}

bool name_one_file(const std::string& a, const std::string& b) {
  const auto of_a = status_of(a);
  const auto of_b = status_of(b);
  return of_a && of_b && are_one_file(a, *of_a, b, *of_b);
}

}  // namespace

std::string dictionary_path(const FairseqOptions& options, const FairseqOptions::Side& side) {
  return in_folder(options, with_language("dict", side.language) + ".txt");
}

const std::string& given_dictionary(const FairseqOptions& options,
                                    const FairseqOptions::Side& side) {
  if (!options.joined_dictionary) return side.dictionary;
  return options.source.dictionary.empty() ? options.target.dictionary : options.source.dictionary;
}

void check_dictionary_paths(const FairseqOptions& options,
                            std::span<const FairseqOptions::Side* const> sides) {
  const bool has_all = std::all_of(sides.begin(), sides.end(), [&](const auto* side) {
    return status_of(dictionary_path(options, *side)).has_value();
  });
  for (const auto* side : sides) {
    if (has_all && is_in_the_way(options, *side)) refuse_to_replace(options, *side);
    const std::string path = dictionary_path(options, *side);
    if (name_one_file(path, given_dictionary(options, *side))) continue;
    for (const auto* other : sides) {
      if (!name_one_file(path, other->dictionary)) continue;
      throw UsageError(
          "the output {} would overwrite the other side's dictionary; choose another --destdir",
          path);
    }
  }
}

void check_replaceable(const FairseqOptions& options, const FairseqOptions::Side& side,
                       const Dictionary& dictionary) {
  if (!is_in_the_way(options, side)) return;
  if (view(read_file(dictionary_path(options, side))) != dictionary.dump())
    refuse_to_replace(options, side);
}

void save_dictionary(const FairseqOptions& options, const FairseqOptions::Side& side,
                     const Dictionary& dictionary, FairseqOutputs& outputs, const RunOptions& run) {
  const std::string path = dictionary_path(options, side);
  const std::string& given = given_dictionary(options, side);
  const bool is_the_given = name_one_file(path, given);
  if (dictionary.has_overwrites && is_the_given) {
    run.warn(fmt::format("{} stays as it is, since saving would lose its #fairseq:overwrite marks",
                         path));
    return;
  }
  if (dictionary.has_overwrites) {
    run.warn(fmt::format(
        "{} loses its #fairseq:overwrite marks when it is saved, as in fairseq, so the copy "
        "may not load; train with the original in its place",
        given));
  }
  // Another dictionary must be gone before the new datasets appear. An equal one must stay all the
  // time, since other runs may share it.
  const std::string text = dictionary.dump();
  const auto old = status_of(path);
  const bool is_another = old && old->is_regular && !is_the_given && view(read_file(path)) != text;
  outputs.write_file(path, is_another ? Publisher::Role::kIndex : Publisher::Role::kData,
                     [&](OutputFile& file) { file.write_at(0, text); });
}

}  // namespace tokmill
