#include "formats/dataset/input_table.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {
namespace {

std::vector<std::string> words_of_row(std::string_view row) {
  std::vector<std::string> words;
  for_each_line(replace_all(row, " ", "\n"),
                [&](std::string_view word, size_t /*number*/) { words.emplace_back(word); });
  return words;
}

}  // namespace

size_t InputTable::column(std::string_view count) const {
  const auto found = std::ranges::find(counts, count);
  if (found == counts.end()) throw Error("its table of inputs lacks the {}", count);
  return size_t(found - counts.begin());
}

void InputTable::append_shard(const InputTable& next) {
  if (counts.empty()) counts = next.counts;
  if (counts != next.counts) throw Error("the shards have different counts");
  for (const Row& row : next.rows) {
    const size_t mark = row.key.find('@');
    const bool continues = mark != row.key.npos && row.key.compare(mark, 3, "@0-") != 0;
    if (!continues || rows.empty()) {
      rows.push_back({row.key.substr(0, mark), row.values});
      continue;
    }
    for (size_t i = 0; i < counts.size(); ++i) {
      uint64_t& value = rows.back().values[i];
      value = counts[i] == kFields ? value | row.values[i] : value + row.values[i];
    }
  }
}

Json InputTable::to_json() const {
  Json::Array lines;
  for (const Row& row : rows) {
    std::string line = row.key;
    size_t used = row.values.size();
    while (used > 0 && row.values[used - 1] == 0) --used;
    for (size_t i = 0; i < used; ++i) line.append(" ").append(std::to_string(row.values[i]));
    lines.emplace_back(std::move(line));
  }
  return Json::Object{{"counts", join(counts, " ")}, {"rows", std::move(lines)}};
}

InputTable InputTable::from_json(const Json& object) {
  constexpr size_t kMostCounts = 64;
  InputTable table{words_of_row(object.at("counts").string())};
  for (const Json& line : object.at("rows").array()) {
    const std::vector<std::string> words = words_of_row(line.string());
    if (words.empty() || words.size() > table.counts.size() + 1 ||
        table.counts.size() > kMostCounts)
      throw Error("its table of inputs is malformed");
    Row& row = table.rows.emplace_back(Row{words[0], std::vector<uint64_t>(table.counts.size())});
    for (size_t i = 1; i < words.size(); ++i) {
      const auto value = parse_integer<uint64_t>(words[i]);
      if (!value) throw Error("its table of inputs is malformed");
      row.values[i - 1] = *value;
    }
  }
  return table;
}

}  // namespace tokmill
