#include "lib/compat/fairseq/alignments.hpp"

#include "formats/base/error.hpp"
#include "formats/base/python_text.hpp"
#include "formats/base/strings.hpp"
#include "lib/compat/fairseq/dictionary.hpp"
#include "lib/corpus/line_reader.hpp"
#include "lib/io/spilled_array.hpp"

namespace tokmill {
namespace {

/// One side's lines, as ids.
class Sentences {
 public:
  Sentences(const AlignedText& text, const Symbols& symbols, const InputOptions& options)
      : lines_(text.input, options), reader_(symbols), index_(index_of(text.dictionary)) {}

  bool next() {
    const auto line = lines_.next();
    if (!line) return false;
    batch_.parts = {{*line}};
    reader_.read(batch_);
    ids_.clear();
    index_.find(reader_.words, Dictionary::kUnknown, ids_);
    return true;
  }

  TokenId at(size_t position) const {
    if (position < ids_.size()) return ids_[position];
    throw Error("position {} is past the {} words of {}", position, ids_.size(), lines_.place());
  }

 private:
  LineReader lines_;
  Symbols::Reader reader_;
  WordTable index_;
  DocumentBatch batch_;
  Buffer<TokenId> ids_;
};

}  // namespace

void parse_alignments(std::string_view line, Buffer<TokenId>& positions) {
  python::for_each_word(line, [&](std::string_view pair) {
    const size_t dash = pair.find('-');
    const auto source = parse_integer<int32_t>(pair.substr(0, dash));
    const auto target = parse_integer<int32_t>(pair.substr(dash + 1));
    if (dash == pair.npos || !source || !target || *target < 0)
      throw Error("{} is not an alignment such as 0-1", quote(pair));
    positions.push_back(TokenId(*source));
    positions.push_back(TokenId(*target));
  });
}

void write_aligned_words(const Input& alignments, const AlignedText& source,
                         const AlignedText& target, const Symbols& symbols,
                         const InputOptions& options, OutputFile& file) {
  SpilledArray<char> out(file, 0);
  LineReader lines(alignments, options);
  Sentences sources(source, symbols, options);
  Sentences targets(target, symbols, options);
  Buffer<TokenId> positions;
  for (;;) {
    const auto line = lines.next();
    const bool has_source = sources.next();
    const bool has_target = targets.next();
    if (!line && !has_source && !has_target) break;
    with_place(lines.place(), [&] {
      if (!line || !has_source || !has_target)
        throw Error("the alignments and the training texts differ in length");
      positions.clear();
      parse_alignments(*line, positions);
      for (size_t i = 0; i < positions.size(); i += 2) {
        const TokenId from = sources.at(positions[i]);
        const TokenId to = targets.at(positions[i + 1]);
        if (from == Dictionary::kUnknown || to == Dictionary::kUnknown) continue;
        const std::string pair = fmt::format("{} {}\n", source.dictionary.entries[from].word,
                                             target.dictionary.entries[to].word);
        out.append(pair);
      }
    });
  }
  out.flush();
}

}  // namespace tokmill
