// Uses the installed library, on the files that test_system.py writes.

#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <stdexcept>
#include <tokmill/tokmill.hpp>

namespace {

using tokmill::api::Dataset;
using tokmill::api::Tokenizer;

void check(bool holds, std::source_location place = std::source_location::current()) {
  if (holds) return;
  std::printf("line %u failed\n", place.line());
  std::exit(1);
}

template <typename Exception>
bool throws(std::string_view message, auto action) {
  try {
    action();
  } catch (const Exception& error) {
    return std::string_view(error.what()).find(message) != std::string_view::npos;
  }
  return false;
}

void check_tokenizer() {
  const Tokenizer tokenizer("tokenizer.json");
  check(tokenizer.vocabulary_size() == 272);
  check(tokenizer.encode("hello!") == std::vector<uint32_t>{269, 259, 33});
  check(tokenizer.encode("", false).empty());
  check(tokenizer.decode(tokenizer.encode("héllo", false)) == "héllo");

  std::vector<std::string_view> texts(20000, "hello");
  texts.emplace_back("!?");
  std::vector<std::vector<uint32_t>> expected(20000, {259});
  expected.push_back({33, 63});
  check(tokenizer.encode_batch(texts, false, 3) == expected);
  check(tokenizer.encode_batch({}).empty());

  check(throws<std::runtime_error>("absent.json", [] { Tokenizer("./absent.json"); }));
  check(throws<std::runtime_error>("UTF-8", [&] { tokenizer.encode("\xff"); }));
  check(throws<std::runtime_error>("272", [&] { tokenizer.decode(std::vector<uint32_t>{272}); }));
}

void check_options() {
  const Tokenizer tokenizer = Tokenizer::load("tokenizer.json", {"", "file", {{"XY", 300}}});
  check(tokenizer.encode("aXY", false) == std::vector<uint32_t>{97, 300});
  check(tokenizer.warnings().empty());
  check(throws<std::runtime_error>("transformers4", [] {
    Tokenizer::load("bytes", {"", "4", {}});
  }));
}

void check_dataset() {
  const Dataset dataset = [] {
    const Dataset original("data/train");
    return Dataset(original);
  }();
  check(dataset.size() == 3 && dataset.documents() == 2 && dataset.id_type() == "uint16");
  check(dataset.document(1).begin == 2 && dataset.document(1).end == 3);
  check(dataset[0] == std::vector<int64_t>{104, 105} && dataset[1].empty());
  check(dataset.bytes(2).size() == 2 && dataset.bytes(2)[0] == std::byte{33});

  check(throws<std::out_of_range>("sequence 3", [&] { dataset[3]; }));
  check(throws<std::out_of_range>("document 2", [&] { dataset.document(2); }));
  check(throws<std::runtime_error>("absent.idx", [] { Dataset("absent"); }));
}

}  // namespace

int main() {
  check_tokenizer();
  check_options();
  check_dataset();
}
