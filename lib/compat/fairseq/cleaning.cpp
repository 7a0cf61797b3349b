#include "lib/compat/fairseq/cleaning.hpp"

#include "formats/base/python_text.hpp"
#include "lib/corpus/line_reader.hpp"

namespace tokmill {

void CleanedCorpus::Copy::flush() {
  file.write_at(size, unwritten);
  size += unwritten.size();
  unwritten.clear();
}

CleanedCorpus::CleanedCorpus(std::span<const Input> inputs, size_t sides,
                             const FairseqOptions& options, const RunOptions& run) {
  constexpr size_t kBlock = size_t{1} << 20;
  const InputOptions reading = line_options(options);
  std::deque<LineReader> readers;
  for (const Input& input : inputs) {
    readers.emplace_back(input, reading);
    copies_.push_back({input, File::temporary(options.folder)});
  }
  std::vector<std::optional<std::string_view>> lines(inputs.size());
  std::vector<std::string_view> words;
  const auto count_words = [&](size_t side) {
    words.clear();
    python::append_words(*lines[side], words);
    return words.size();
  };
  while (true) {
    for (size_t i = 0; i < inputs.size(); ++i) lines[i] = readers[i].next();
    for (size_t i = 1; i < inputs.size(); ++i) {
      if (lines[i].has_value() == lines[0].has_value()) continue;
      throw Error("{} has {} lines, but {} has more; they are not a parallel corpus",
                  inputs[lines[0] ? i : 0].name(), pairs_, inputs[lines[0] ? 0 : i].name());
    }
    if (!lines[0]) break;
    ++pairs_;
    if (!options.clean->allow(count_words(0), count_words(sides - 1))) {
      ++dropped_;
      continue;
    }
    for (size_t i = 0; i < inputs.size(); ++i) copies_[i].unwritten.append(*lines[i]).append("\n");
    if (copies_[0].unwritten.size() < kBlock) continue;
    for (Copy& copy : copies_) copy.flush();
    run.progress(copies_[0].size, 0);
  }
  for (Copy& copy : copies_) copy.flush();
}

Input CleanedCorpus::in_place_of(const Input& input) const {
  const auto copy =
      std::ranges::find(copies_, input.path, [](const Copy& each) { return each.original.path; });
  assert(copy != copies_.end());
  return {.path = copy->file.path_for_reopening(),
          .status = copy->file.status(),
          .label = input.path,
          .is_utf8 = true};
}

}  // namespace tokmill
