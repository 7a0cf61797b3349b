#include "include/tokmill/tokmill.hpp"

#include "lib/api/batch_tokenizer.hpp"
#include "lib/dataset/mapped_dataset.hpp"
#include "lib/os/limits.hpp"

namespace tokmill::api {

struct Tokenizer::State : BatchTokenizer {
  using BatchTokenizer::BatchTokenizer;
};

Tokenizer::Tokenizer(const std::string& name, const std::string& pattern)
    : state_(std::make_shared<State>(TokenizerChoice{name, pattern}, SpecialTokens::kMatch)) {}

Tokenizer Tokenizer::load(const std::string& name, const Options& options) {
  TokenizerChoice choice{name, options.pattern};
  if (!options.rules.empty()) choice.rules = rules_named(options.rules);
  for (const auto& [content, id] : options.special) choice.special.push_back({content, id});
  return Tokenizer(std::make_shared<State>(choice, SpecialTokens::kMatch));
}

const std::vector<std::string>& Tokenizer::warnings() const { return state_->warnings(); }

size_t Tokenizer::vocabulary_size() const { return state_->tokenizer().vocabulary_size(); }

std::vector<uint32_t> Tokenizer::encode(std::string_view text, bool use_template) const {
  return std::move(encode_batch({&text, 1}, use_template, 1)[0]);
}

std::vector<std::vector<uint32_t>> Tokenizer::encode_batch(std::span<const std::string_view> texts,
                                                           bool use_template,
                                                           unsigned threads) const {
  const Rows rows = state_->encode(texts, false, {.use_template = use_template},
                                   threads > 0 ? threads : default_threads());
  std::vector<std::vector<uint32_t>> ids;
  for (int64_t begin = 0; const int64_t end : rows.ends)
    ids.emplace_back(rows.ids.data() + std::exchange(begin, end), rows.ids.data() + end);
  return ids;
}

std::string Tokenizer::decode(std::span<const uint32_t> ids) const {
  return state_->decode(std::vector<int64_t>(ids.begin(), ids.end()), false);
}

struct Dataset::State : MappedDataset {
  using MappedDataset::MappedDataset;
};

Dataset::Dataset(const std::string& prefix) : state_(std::make_shared<State>(prefix)) {}

size_t Dataset::size() const { return state_->layout().sequences; }
size_t Dataset::documents() const { return state_->layout().documents; }
std::string_view Dataset::id_type() const { return name_of(state_->layout().type); }

Dataset::Range Dataset::document(size_t number) const {
  const auto [begin, end] = state_->document(number);
  return {begin, end};
}

std::vector<int64_t> Dataset::operator[](size_t number) const {
  const auto [begin, end] = state_->sequence(number);
  std::vector<int64_t> ids(end - begin);
  state_->copy(number, ids, 0);
  return ids;
}

std::span<const std::byte> Dataset::bytes(size_t number) const {
  const auto [begin, end] = state_->sequence(number);
  const size_t id_size = size_of(state_->layout().type);
  return std::as_bytes(std::span(state_->data())).subspan(begin * id_size, (end - begin) * id_size);
}

}  // namespace tokmill::api
