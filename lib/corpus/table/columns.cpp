#include "lib/corpus/table/columns.hpp"

#include <vector>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {

std::optional<size_t> find_column(std::span<const std::string> names, std::string_view key) {
  const auto loosely = [](std::string_view name) {
    return ascii_lower(trim(replace_all(name, "\u00A0", " ")));
  };
  for (const bool exact : {true, false}) {
    std::optional<size_t> found;
    for (size_t i = 0; i < names.size(); ++i) {
      if (exact ? names[i] != key : loosely(names[i]) != loosely(key)) continue;
      if (found) {
        throw Error("the columns {} and {}, {} and {}, could each be {}; {}", *found + 1, i + 1,
                    quote(names[*found]), quote(names[i]), quote(key),
                    exact ? "rename one" : "choose with --key");
      }
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::string describe_columns(std::span<const std::string> names) {
  constexpr size_t kMostShown = 12;
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min(names.size(), kMostShown)))
    shown.push_back(quote(name));
  return fmt::format("the file has {}{}", join(shown, ", "),
                     names.size() > kMostShown ? ", ..." : "");
}

std::string describe_missing_column(std::span<const std::string> names, std::string_view key) {
  const bool is_chat = key == "text" && std::ranges::any_of(names, [](const std::string& name) {
                         return name.starts_with("messages.") || name.starts_with("conversations.");
                       });
  return fmt::format("no column is called {}: {}; choose with --key{}", quote(key),
                     describe_columns(names), is_chat ? ", or pass --chat" : "");
}

}  // namespace tokmill
