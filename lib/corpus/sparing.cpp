#include "lib/corpus/sparing.hpp"

namespace tokmill {

Publisher::Guard sparing_also(std::span<const Input> inputs,
                              const std::vector<std::string>& paths) {
  std::vector<Input> others;
  for (const std::string& path : paths) {
    const auto status = path == "-" ? std::optional(FileStatus()) : status_of(path);
    if (status) others.push_back({path, *status});
  }
  return [inputs, others = std::move(others)](const std::string& output) {
    refuse_to_overwrite(inputs, output);
    refuse_to_overwrite(others, output);
  };
}

void leave_out_own_files(const std::string& prefix, std::span<const std::string> suffixes,
                         bool has_run, std::vector<Input>& inputs) {
  std::vector<std::string> paths = Publisher::temporaries_of(prefix, suffixes);
  if (has_run) {
    for (const std::string& suffix : suffixes) paths.push_back(prefix + suffix);
  }
  for (const std::string& path : paths) {
    const auto status = status_of(path);
    if (!status) continue;
    std::erase_if(inputs, [&](const Input& input) {
      return input.in_folder && are_one_file(path, *status, input.path, input.status);
    });
  }
}

}  // namespace tokmill
