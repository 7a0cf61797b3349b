#include "lib/learn/word_counting.hpp"

#include "formats/base/python_text.hpp"

namespace tokmill {
namespace {

/// In any bytes. The text's size if there is none.
size_t find_whitespace(std::string_view text, size_t from, size_t to = SIZE_MAX) {
  for (; from < std::min(to, text.size()); ++from) {
    const auto byte = uint8_t(text[from]);
    if ((byte <= ' ' || byte >= 0xC2) &&
        python::is_space(utf8::decode_checked(text.substr(from)).code))
      return from;
  }
  return text.size();
}

class PlainWords final : public WordSource, private Cutter {
 public:
  void count(DocumentBatch& batch, WordCounter::Tally& tally) override {
    const auto count_all = [&] {
      tally.count(words_, true);
      words_.clear();
    };
    for (const TextPart& part : batch.parts) for_each_stretch(part.text, words_, count_all);
    count_all();
  }
  Cutter* cutter() override { return this; }

 private:
  std::optional<size_t> find(std::string_view text, size_t from, size_t to) override {
    const size_t at = find_whitespace(text, from, to);
    return at < text.size() ? std::optional(at) : std::nullopt;
  }
  size_t context() const override { return 4; }

  std::vector<std::string_view> words_;
};

class CountingWorker final : public CorpusWorker {
 public:
  CountingWorker(std::unique_ptr<WordSource> source, WordCounter::Tally& tally, bool cuts)
      : source_(std::move(source)), tally_(tally), cuts_(cuts) {}

  Cutter* cutter() override { return cuts_ ? source_->cutter() : nullptr; }
  void process(DocumentBatch& batch, BatchResult& /*result*/) override {
    source_->count(batch, tally_);
  }

 private:
  std::unique_ptr<WordSource> source_;
  WordCounter::Tally& tally_;
  bool cuts_;
};

/// Sums do not depend on order.
struct NoResult final : BatchResult {
  void transfer(Transfer& /*transfer*/) override {}
  void commit(const DocumentBatch& /*batch*/) override {}
};

}  // namespace

std::unique_ptr<WordSource> plain_words() { return std::make_unique<PlainWords>(); }

void for_each_stretch(std::string_view text, std::vector<std::string_view>& words,
                      const std::function<void()>& visit) {
  constexpr size_t kBytes = size_t{16} << 10;
  constexpr size_t kWords = 2048;
  for (size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = find_whitespace(text, kBytes);
    python::append_words(text.substr(0, size), words);
    if (words.size() >= kWords) visit();
  }
}

CorpusCounts count_corpus(const std::function<std::unique_ptr<WordSource>()>& make_source,
                          const CorpusPass& pass, WordCounter& counter) {
  // What was counted of a document cannot be taken back if a later part of it is to be skipped.
  const bool cuts = pass.options.on_error != OnError::kSkip;
  const auto make_worker = [&] {
    return std::make_unique<CountingWorker>(make_source(), counter.add_tally(), cuts);
  };
  return run_corpus_job({make_worker, std::make_unique<NoResult>, pass.errors}, pass.options,
                        pass.inputs, pass.run);
}

}  // namespace tokmill
