#pragma once

#include "lib/tokenizer/text_table.hpp"
#include "lib/transform/dataset_tokenizer.hpp"
#include "lib/transform/source_scan.hpp"
#include "lib/transform/windows.hpp"

namespace tokmill {

/// What it takes to read the documents of some datasets as text. Immutable.
class DatasetText {
 public:
  /// The tokenizer is the chosen one, or else that of the first manifest.
  DatasetText(const Decoding& decoding, std::span<const StoredDataset> datasets,
              const RunOptions& run);

  const Tokenizer& tokenizer() const { return source_.tokenizer(); }
  /// Of the files that have been read for it.
  const std::vector<std::string>& paths() const { return paths_; }

 private:
  friend class TextReader;

  /// What `encode` has added to a dataset's texts.
  struct Additions {
    std::vector<int64_t> prefix;  ///< Of each sequence, like the next.
    std::vector<int64_t> suffix;
    std::vector<int64_t> eos;          ///< One or none.
    std::vector<WindowShape> windows;  ///< No two have the same length.
    bool is_unknown = false;           ///< So any special tokens at either end are taken for those.
  };

  static Additions additions_to(const StoredDataset& dataset);

  TokenizerSource source_;
  std::vector<std::string> paths_;
  std::optional<TextTable> table_;
  std::vector<Additions> additions_;  // By dataset.
  std::vector<bool> is_special_;      // By id.
  std::vector<TokenId> tokens_;       // By the ids of any dictionary.
};

/// Those that a TextReader needs.
std::vector<Layer> layers_for_text(const StoredDataset& dataset);

/// Gives the text that documents were made from, as far as their ids tell it: without the tokens
/// that were put around it, and with windows joined again. Other sequences of a document are parted
/// by a line feed. A packed row gives a text for each of its documents. For one thread.
class TextReader {
 public:
  /// Gets each text in pieces of bounded size, each valid UTF-8. There is always a last
  /// one, unless this returns false to stop.
  using Visit = std::function<bool(std::string_view text, bool is_last)>;

  /// It decodes about `slice` ids at a time.
  explicit TextReader(const DatasetText& text, size_t slice = size_t{8} << 10)
      : text_(text), slice_(slice) {}

  /// For a document of the dataset of that number.
  void read(size_t dataset, const DocumentBlock& block, size_t index, const Visit& visit);

 private:
  /// In the ids of a document.
  struct Stretch {
    uint64_t begin;
    uint64_t end;
  };

  void read_row(const SourceDocument& row, const SourceDocument& boundaries,
                const DatasetText::Additions& additions, const Visit& visit);
  void read_sequences(const SourceDocument& document, const DatasetText::Additions& additions,
                      const Visit& visit);
  bool give_last_piece(const Visit& visit);
  std::span<const int64_t> load(const SourceDocument& document, uint64_t first, uint64_t count);
  std::vector<Stretch> parts_of_row(const SourceDocument& boundaries, uint64_t ids);
  Stretch without_additions(const SourceDocument& document, Stretch part,
                            const DatasetText::Additions& additions);
  bool add_text(const SourceDocument& document, Stretch part, const Visit& visit);
  void look_up_loaded(const SourceDocument& document);
  size_t find_cut(size_t searched);
  void decode_waiting(size_t count);
  void end_text();
  void decode(std::span<const int64_t> ids, std::string& out) const;

  const DatasetText& text_;
  size_t slice_;
  DatasetReader::Window window_;
  const DatasetReader* window_source_ = nullptr;
  Buffer<int64_t> ids_;
  std::string piece_;  // Not yet given to the visitor.
  std::string scratch_;
  Buffer<int64_t> waiting_;  // The ids that are still to be decoded, after any lead.
  std::string lead_;         // The text of the first of those, if that is decoded already.
};

}  // namespace tokmill
