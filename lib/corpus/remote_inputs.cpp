#include "lib/corpus/remote_inputs.hpp"

#include "lib/corpus/companions.hpp"
#include "lib/corpus/detection.hpp"
#include "lib/corpus/feeds.hpp"
#include "lib/io/remote/read_ahead.hpp"

namespace tokmill {
namespace {

using Listing = std::span<const std::shared_ptr<const RemoteFile>>;

/// The listing is of all that lies in the `folder`, which is the match's or one below it.
void walk_listing(const InputOptions& options, const Remotes::Match& match,
                  const std::string& folder, Listing listing, std::vector<Input>& out) {
  const size_t first = out.size();
  for (Listing rest = listing; !rest.empty();) {
    const std::string& path = rest.front()->name();
    const bool is_hidden = path[folder.size()] == '.';
    const size_t slash = path.find('/', folder.size());
    size_t count = 1;
    if (slash != path.npos) {
      const std::string inner = path.substr(0, slash + 1);
      while (count < rest.size() && rest[count]->name().starts_with(inner)) ++count;
      if (!is_hidden) walk_listing(options, match, inner, rest.first(count), out);
    } else if (!is_hidden && is_included(options, path.substr(match.folder.size()))) {
      out.push_back(remote_input(rest.front()));
      out.back().in_folder = true;
    }
    rest = rest.subspan(count);
  }
  const auto find = [listing](const std::string& path) -> std::optional<Input> {
    const auto file = std::ranges::lower_bound(listing, path, {}, &RemoteFile::name);
    if (file == listing.end() || (*file)->name() != path) return std::nullopt;
    return remote_input(*file);
  };
  settle_saved_dataset(options, folder, find, out, first);
}

/// For an input that is read from its start. Its feeds say more once it is open.
ReadAhead::Plan plan_for(const InputOptions& options, const Input& input) {
  if (!is_named_parquet(options, input.path)) return {input.remote, {{0, input.limit()}}};
  return {.file = input.remote, .find_ranges = [&options, &input](const SharedSource& source) {
            char head[kHeadSize];
            source->read_at(0, {head, std::min<uint64_t>(kHeadSize, source->size())});
            return find_parquet_ranges(options, input, source);
          }};
}

}  // namespace

Input remote_input(std::shared_ptr<const RemoteFile> file) {
  const std::optional<uint64_t> size = file->facts().size;
  Input input{file->name(), {.is_regular = size.has_value(), .size = size.value_or(0)}};
  input.remote = std::move(file);
  return input;
}

bool add_remote_inputs(const InputOptions& options, const Remotes::Match& match,
                       std::vector<Input>& out) {
  const size_t before = out.size();
  if (match.folder.empty()) {
    out.push_back(remote_input(match.files.front()));
  } else {
    walk_listing(options, match, match.folder, match.files, out);
  }
  return out.size() > before;
}

Commits commits_of(std::span<const Input> inputs) {
  Commits commits;
  for (const Input& input : inputs) {
    if (input.remote != nullptr && !input.remote->facts().commit.empty())
      commits.try_emplace(input.remote->facts().revision, input.remote->facts().commit);
  }
  return commits;
}

std::vector<Input> fetch_ahead(const InputOptions& options, std::span<const Input> inputs,
                               size_t first, ReadPoint start, unsigned threads) {
  std::vector<size_t> numbers;
  std::vector<ReadAhead::Plan> plans;
  for (size_t i = first; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    if (input.remote == nullptr || !input.can_seek() || !input.is_read()) continue;
    const bool starts_inside = input.begin > 0 || (i == first && start.offset > 0);
    numbers.push_back(i);
    plans.push_back(starts_inside ? ReadAhead::Plan{input.remote} : plan_for(options, input));
  }
  if (plans.empty()) return {};
  const auto ahead =
      std::make_shared<ReadAhead>(std::move(plans), ReadAhead::Limits::for_threads(threads));
  std::vector<Input> planned(inputs.begin(), inputs.end());
  for (size_t i = 0; i < numbers.size(); ++i)
    planned[numbers[i]].open_planned = [ahead, i] { return ahead->open(i); };
  return planned;
}

}  // namespace tokmill
