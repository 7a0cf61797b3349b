#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/tokenizer/spec.hpp"
#include "lib/tokenizer/match/matcher.hpp"

namespace tokmill {

/// Turns tokens back into text, each step rewriting the whole list. Immutable.
class Decoder {
 public:
  explicit Decoder(std::vector<spec::Decoder> steps);

  /// Appends valid UTF-8: bytes that spell no character become U+FFFD, as in the references.
  void decode(std::span<const std::string_view> tokens, std::string& out) const;

  /// The same by the steps from `begin` to before `end`.
  void decode(std::span<const std::string_view> tokens, size_t begin, size_t end,
              std::string& out) const;

  std::span<const spec::Decoder> steps() const { return steps_; }
  bool is_byte_level() const {
    return steps_.size() == 1 && std::holds_alternative<spec::ByteAlphabet>(steps_[0]);
  }

 private:
  std::vector<spec::Decoder> steps_;
  std::vector<std::unique_ptr<Matcher>> matchers_;  // By step; set for Replace.
};

}  // namespace tokmill
