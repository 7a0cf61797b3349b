#include "lib/api/batch_tokenizer.hpp"

#include <simdjson.h>

#include "formats/base/error.hpp"
#include "formats/base/utf8.hpp"
#include "lib/api/messages.hpp"
#include "lib/encode/token_batch.hpp"
#include "lib/io/parallel.hpp"

namespace tokmill {
namespace {

/// Where the runs of samples begin that a thread takes at a time, and then where the last ends.
std::vector<size_t> plan_stretches(std::span<const std::string_view> texts, size_t per_sample) {
  constexpr size_t kStretchSize = size_t{32} << 10;
  std::vector<size_t> starts;
  for (size_t i = 0, size = kStretchSize; i < texts.size(); ++i) {
    if (size >= kStretchSize && i % per_sample == 0) {
      starts.push_back(i);
      size = 0;
    }
    size += texts[i].size() + 16;
  }
  starts.push_back(texts.size());
  return starts;
}

TokenizerSource load_source(const TokenizerChoice& choice, std::vector<std::string>& warnings) {
  const auto warn = [&warnings](const std::string& text) {
    warnings.push_back(without_flags(text));
  };
  return with_arguments_named([&] { return TokenizerSource(choice, {.on_warning = warn}); });
}

}  // namespace

class BatchTokenizer::Worker {
 public:
  Worker(const Tokenizer& tokenizer, SpecialTokens special)
      : tokenizer_(tokenizer), special_(special) {}

  void encode(std::span<const std::string_view> texts, size_t first_sample, size_t per_sample,
              const RowMaker& maker, bool offsets, Rows& out) {
    load(texts);
    std::optional<BatchEncoder>& encoder = encoders_[offsets];
    if (!encoder) encoder.emplace(tokenizer_, special_, offsets);
    encoder->encode(batch_, tokens_);

    std::array<EncodedText, 2> sample;
    for (size_t i = 0, begin = 0; i < texts.size(); begin = tokens_.ends[i++]) {
      const size_t number = first_sample + i / per_sample;
      sample[i % per_sample] = {{tokens_.ids.data() + begin, tokens_.ends[i] - begin},
                                offsets ? tokens_.offsets.data() + begin : nullptr};
      try {
        if (batch_.parts[i].broken) throw Error("{}", batch_.faults[0].cause);
        if ((i + 1) % per_sample == 0) maker.add(number, std::span(sample).first(per_sample), out);
      } catch (const Error& error) {
        throw Error("text {}: {}", number, without_flags(error.what()));
      }
    }
  }

 private:
  /// The stages need padding after each text, which only a copy is sure to have.
  void load(std::span<const std::string_view> texts) {
    const auto fits = [](std::string_view text) {
      return text.size() <= InputOptions::kRecordLimit;
    };
    text_.recycle();
    text_.room_for(0);
    for (const std::string_view text : texts) text_.append(fits(text) ? text : "");
    batch_.format = InputFormat::kJsonl;  // As records, whose faults need no line within the text.
    batch_.parts.clear();
    batch_.faults.clear();
    for (size_t at = 0; const std::string_view text : texts) {
      if (!fits(text)) {
        batch_.add_broken(0, "it is too long");
      } else if (!simdjson::validate_utf8(text)) {
        batch_.add_broken(0, describe_invalid_byte(text[utf8::find_invalid(text)]));
      } else {
        batch_.parts.push_back({view(text_).substr(at, text.size())});
      }
      at += fits(text) ? text.size() : 0;
    }
  }

  const Tokenizer& tokenizer_;
  SpecialTokens special_;
  std::optional<BatchEncoder> encoders_[2];  // Without offsets, and with.
  Buffer<char> text_;
  DocumentBatch batch_;
  TokenBatch tokens_;
};

BatchTokenizer::BatchTokenizer(const TokenizerChoice& choice, SpecialTokens special)
    : source_(load_source(choice, warnings_)),
      special_(special),
      is_special_(tokenizer().vocabulary_size()) {
  for (const std::string& token : tokenizer().special_tokens())
    is_special_[tokenizer().find(token)] = true;
}

BatchTokenizer::~BatchTokenizer() {
  for (Worker* worker : idle_) delete worker;
}

std::unique_ptr<BatchTokenizer::Worker> BatchTokenizer::take_worker() const {
  for (std::atomic<Worker*>& place : idle_) {
    if (Worker* worker = place != nullptr ? place.exchange(nullptr) : nullptr)
      return std::unique_ptr<Worker>(worker);
  }
  return std::make_unique<Worker>(tokenizer(), special_);
}

void BatchTokenizer::give_back(std::unique_ptr<Worker> worker) const {
  for (size_t i = 0; worker != nullptr && i < idle_.size(); ++i)
    worker.reset(idle_[i].exchange(worker.release()));
}

Rows BatchTokenizer::encode(std::span<const std::string_view> texts, bool pairs,
                            const RowOptions& options, unsigned threads) const {
  const RowMaker maker(tokenizer().sequence_template(), options, pairs);
  const size_t per_sample = pairs ? 2 : 1;
  const std::vector<size_t> starts = plan_stretches(texts, per_sample);
  struct Stretch {
    Rows rows;
    std::exception_ptr error;
  };
  std::vector<Stretch> stretches(starts.size() - 1);
  std::atomic<size_t> next = 0;
  in_parallel(std::min<size_t>(threads, stretches.size()), [&](size_t /*thread*/) {
    std::unique_ptr<Worker> worker = take_worker();
    for (size_t i = next++; i < stretches.size(); i = next++) {
      try {
        worker->encode(texts.subspan(starts[i], starts[i + 1] - starts[i]), starts[i] / per_sample,
                       per_sample, maker, options.offsets, stretches[i].rows);
      } catch (const Error&) {
        stretches[i].error = std::current_exception();
        next = stretches.size();
      }
    }
    give_back(std::move(worker));
  });
  Rows rows;
  for (Stretch& stretch : stretches) {
    if (stretch.error) std::rethrow_exception(stretch.error);
    if (stretches.size() == 1) return std::move(stretch.rows);
    rows.append(std::exchange(stretch.rows, {}));
  }
  return rows;
}

std::string BatchTokenizer::decode(std::span<const int64_t> ids, bool skips_special) const {
  std::vector<TokenId> kept;
  for (const int64_t id : ids) {
    if (id < 0 || id >= std::ssize(is_special_))
      throw Error("the id {} is out of range: the tokenizer's ids end at {}", id,
                  is_special_.size() - 1);
    if (!skips_special || !is_special_[size_t(id)]) kept.push_back(TokenId(id));
  }
  std::string text;
  tokenizer().decode(kept, text);
  return utf8::repair(text);
}

}  // namespace tokmill
