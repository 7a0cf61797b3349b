#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// tokmill's public interface. Link with `tokmill::tokmill`, from `find_package(tokmill)`.
///
/// Bad data and failed I/O throw a std::runtime_error with the message that the command would give.
/// Objects are cheap to copy, and safe to use from several threads at once.
namespace tokmill::api {

class __attribute__((visibility("default"))) Tokenizer {
 public:
  /// Takes what `-t` does: a file, a model's folder, a name on the hub, or "bytes". `pattern` is
  /// the split regex for a file that holds none.
  explicit Tokenizer(const std::string& name, const std::string& pattern = "");

  /// As the command's --pattern, --rules and --special.
  struct Options {
    std::string pattern;
    std::string rules;
    std::vector<std::pair<std::string, uint32_t>> special;
  };
  static Tokenizer load(const std::string& name, const Options& options);

  /// What the command would warn of, such as a model to which Transformers 4 and 5 give different
  /// ids.
  const std::vector<std::string>& warnings() const;

  /// One more than the highest id.
  size_t vocabulary_size() const;

  /// The reference library's ids for UTF-8 text, with or without those that its template adds.
  std::vector<uint32_t> encode(std::string_view text, bool use_template = true) const;

  /// The same for many texts. With 0 `threads` it uses the CPUs that it may.
  std::vector<std::vector<uint32_t>> encode_batch(std::span<const std::string_view> texts,
                                                  bool use_template = true,
                                                  unsigned threads = 0) const;

  std::string decode(std::span<const uint32_t> ids) const;

 private:
  struct State;
  explicit Tokenizer(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// A .bin and .idx in Megatron's or fairseq's format, mapped into memory. A number that is too high
/// throws std::out_of_range.
class __attribute__((visibility("default"))) Dataset {
 public:
  struct Range {
    size_t begin;
    size_t end;
  };

  /// Takes constant time.
  explicit Dataset(const std::string& prefix);

  /// How many sequences there are.
  size_t size() const;
  size_t documents() const;
  /// Its sequences.
  Range document(size_t number) const;

  /// A copy of a sequence's ids.
  std::vector<int64_t> operator[](size_t number) const;

  /// Such as "uint16".
  std::string_view id_type() const;
  /// A sequence as it is stored, in that type. It is valid while any copy of this object lives.
  std::span<const std::byte> bytes(size_t number) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace tokmill::api
