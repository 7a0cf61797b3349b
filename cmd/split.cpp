#include <cmath>

#include "cmd/dataset_commands.hpp"
#include "cmd/numbers.hpp"
#include "cmd/shared_options.hpp"
#include "formats/base/strings.hpp"
#include "lib/transform/split_like.hpp"

namespace tokmill::cmd {
namespace {

struct SplitArguments {
  TransformOptions job;
  std::vector<SplitShare> shares;
  std::optional<uint64_t> seed;
  std::string like;
};

bool is_name(std::string_view name) {
  const auto is_plain = [](char c) {
    return std::isalnum(uint8_t(c)) != 0 || c == '_' || c == '-';
  };
  return !name.empty() && std::all_of(name.begin(), name.end(), is_plain) && name != "offsets" &&
         name != "boundaries";
}

std::vector<SplitShare> parse_ratios(const std::string& text) {
  constexpr size_t kMost = 32;
  std::vector<SplitShare> shares;
  double sum = 0;
  for_each_line(replace_all(text, ",", "\n"), [&](std::string_view part, size_t /*number*/) {
    const size_t equals = part.find('=');
    const std::string name(trim(part.substr(0, equals)));
    if (equals == part.npos || !is_name(name))
      throw UsageError("{} is not a name and a share, such as valid=0.01", quote(part));
    if (std::any_of(shares.begin(), shares.end(),
                    [&](const SplitShare& share) { return share.name == name; }))
      throw UsageError("{} is there twice", name);
    shares.push_back({name, parse_real(trim(part.substr(equals + 1)), 0)});
    sum += shares.back().weight;
  });
  if (shares.size() > kMost) throw UsageError("there can be at most {} splits", kMost);
  const bool are_weights = std::all_of(shares.begin(), shares.end(), [](const SplitShare& share) {
    return share.weight == std::floor(share.weight);
  });
  if (sum == 0 || !std::isfinite(sum) ||
      (!are_weights && std::abs(sum - 1) > 1.5e-3 && std::abs(sum - 100) > 0.15))
    throw UsageError(
        "the shares add up to {:g}; give fractions of 1, percentages, or whole weights", sum);
  return shares;
}

void run(SplitArguments options, Console& console) {
  if (options.job.prefix.empty()) options.job.prefix = prefix_of(options.job.source);
  if (options.shares.empty() && options.like.empty())
    throw UsageError("--ratios is required, or --like; see 'tokmill split --help'");
  const SplitRule rule = options.like.empty()
                             ? SplitRule{options.shares, options.seed.value_or(0)}
                             : find_rule_like(options.like, options.shares, options.seed);
  const std::vector<Manifest> manifests = split(options.job, rule, console.run_options());
  Json splits = Json::Object{};
  for (size_t i = 0; i < manifests.size(); ++i) {
    const auto& [name, weight] = rule.shares[i];
    splits.set(name,
               describe_written(console, split_prefix(options.job.prefix, name), manifests[i]));
    if (weight > 0 && manifests[i].counts["documents"].count() == 0)
      console.warn(name + " got no document");
  }
  console.print_result(Json::Object{{"splits", splits}});
}

}  // namespace

Command split_command() {
  const auto options = std::make_shared<SplitArguments>();
  const Option ratios{
      "--ratios", "NAME=SHARE,...", "Such as train=0.99,valid=0.01",
      [&shares = options->shares](const std::string& text) { shares = parse_ratios(text); }};
  const auto seed_value = std::make_shared<uint64_t>();
  Option seed = seed_option(*seed_value);
  seed.set = [set = seed.set, seed_value, &given = options->seed](const std::string& text) {
    set(text);
    given = *seed_value;
  };
  return {"split",
          "Divide a dataset, keeping equal documents together",
          "  tokmill split data/all --ratios train=0.99,valid=0.01 --seed 1\n"
          "  tokmill split data/all -o data-bin/ --ratios train=98,valid=1,test=1\n"
          "  tokmill split data/en --like data/de",
          {{"Splitting",
            {dataset_argument(options->job.source),
             text("-o,--output", "PREFIX",
                  "Write PREFIX.NAME, or FOLDER/NAME (default: the input's)", options->job.prefix),
             ratios, seed,
             text("--like", "PREFIX", "Divide as this other side of a parallel corpus was",
                  options->like),
             force_option(options->job.force)}},
           unused_memory_options(options->job.memory)},
          [options](Console& console) { run(*options, console); }};
}

}  // namespace tokmill::cmd
