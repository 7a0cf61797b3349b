#include "lib/corpus/fields/field_options.hpp"

#include "formats/base/error.hpp"

namespace tokmill {

std::vector<std::string> FieldOptions::names() const {
  std::vector<std::string> all;
  if (filter != nullptr) all = filter->fields();
  for (const auto* list : {&kept, &joined}) {
    for (const std::string& name : *list) {
      if (std::ranges::count(all, name) == 0) all.push_back(name);
    }
  }
  if (all.size() > kMost)
    throw UsageError("--where, --keep and --join can name at most {} fields together", kMost);
  return all;
}

std::vector<std::string> FieldOptions::names_beyond(FieldSet seen) const {
  std::vector<std::string> unseen;
  for (std::string& name : names()) {
    if ((seen & 1) == 0) unseen.push_back(std::move(name));
    seen >>= 1;
  }
  return unseen;
}

std::string describe_unseen_field(const std::string& name, const std::string& others) {
  return fmt::format(
      "no record has the field {}{}; check its name, and in --where put a string in quotes",
      quote(name), others.empty() ? "" : " (" + others + ")");
}

}  // namespace tokmill
