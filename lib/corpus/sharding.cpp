#include "lib/corpus/sharding.hpp"

#include <filesystem>

#include "formats/base/bytes.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "formats/dataset/manifest.hpp"
#include "lib/corpus/entrances.hpp"
#include "lib/corpus/schedulers.hpp"

namespace tokmill {
namespace {

/// Rises with each release that cuts some job elsewhere. Shards that were cut in different ways
/// must never merge, be up to date, or resume each other.
constexpr uint64_t kBordersRevision = 2;

struct Border {
  size_t input;
  uint64_t offset;
};

/// At the next entrance in a file that has any, and at the nearer end of any other.
Border border_before(const InputOptions& options, std::span<const Input> inputs, Shard shard) {
  __uint128_t total = 0;
  for (const Input& input : inputs) total += input.status.size;
  auto at = uint64_t(total * shard.index / shard.count);
  if (shard.index == shard.count) return {inputs.size(), 0};
  size_t i = 0;
  for (; at > 0 && at >= inputs[i].status.size; ++i) at -= inputs[i].status.size;
  if (at == 0) return {i, 0};
  const uint64_t size = inputs[i].status.size;
  const uint64_t offset = find_entrance(options, inputs[i], at).value_or(2 * at <= size ? 0 : size);
  return offset < size ? Border{i, offset} : Border{i + 1, 0};
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  const size_t slash = text.find('/');
  const auto index = parse_integer<uint64_t>(text.substr(0, slash));
  const uint64_t count =
      slash == text.npos ? 0 : parse_integer<uint64_t>(text.substr(slash + 1)).value_or(0);
  if (text != "auto" && (count == 0 || !(index || text.starts_with("auto/"))))
    throw UsageError("{} is not I/N, such as 0/8, or auto", quote(text));
  const Shard shard = index ? Shard{*index, count} : shard_from_environment(count);
  if (shard.count > kMost) throw UsageError("there can be at most {} shards", kMost);
  if (shard.index >= shard.count)
    throw UsageError("{} shards are numbered from 0 to {}, so there is no shard {}", shard.count,
                     shard.count - 1, shard.index);
  return shard;
}

std::string Shard::name(const std::string& prefix) const {
  return fmt::format("{}-{:05}-of-{:05}", prefix, index, count);
}

Json Shard::describe(std::span<const Input> inputs, const Json& tokenizer,
                     const Json& options) const {
  // Machines may see the same files in different folders.
  uint64_t hash = hash_bytes(tokenizer["fingerprint"].dump() + options.dump(),
                             Manifest::kRulesRevision << 32 | kBordersRevision);
  for (const Input& input : inputs) {
    hash = hash_bytes(fmt::format("{} {} {}", std::filesystem::path(input.path).filename().native(),
                                  input.status.size, input.version()),
                      hash);
  }
  return Json::Object{{"index", index}, {"count", count}, {"job", spell_hash(hash)}};
}

bool is_shard_file(std::string_view prefix, std::string_view path) {
  constexpr std::string_view kForm = "-00000-of-00000";
  return path.starts_with(prefix) && path.size() > prefix.size() + kForm.size() &&
         std::equal(
             kForm.begin(), kForm.end(), path.begin() + prefix.size(),
             [](char form, char c) { return form == '0' ? c >= '0' && c <= '9' : form == c; });
}

std::vector<Input> take_shard(const InputOptions& options, std::span<const Input> inputs,
                              Shard shard) {
  if (!are_all_files(inputs))
    throw UsageError(
        "--shard divides files by their sizes, so it cannot read a pipe, or a URL whose server "
        "tells none");
  const Border begin = border_before(options, inputs, shard);
  const Border end = border_before(options, inputs, {shard.index + 1, shard.count});
  if (begin.input == end.input && begin.offset == end.offset) return {};
  std::vector<Input> own(inputs.begin() + ptrdiff_t(begin.input),
                         inputs.begin() + ptrdiff_t(end.input + (end.offset > 0)));
  own.front().begin = begin.offset;
  if (end.offset > 0) own.back().end = end.offset;
  return own;
}

}  // namespace tokmill
