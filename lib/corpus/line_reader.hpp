#pragma once

#include "lib/corpus/serial_reader.hpp"

namespace tokmill {

/// Reads a file a line at a time, so that several can be read side by side.
class LineReader {
 public:
  /// Both must outlive it. The options are for plain text, with its empty lines.
  LineReader(const Input& input, const InputOptions& options)
      : input_(input), reader_(options, {&input, 1}) {}

  /// Valid until the next call.
  std::optional<std::string_view> next() {
    while (next_ == batch_.parts.size()) {
      if (!reader_.next(batch_)) return std::nullopt;
      next_ = 0;
    }
    ++number_;
    if (batch_.parts[next_].broken) throw Error("{}: {}", place(), batch_.faults[0].cause);
    return batch_.parts[next_++].text;
  }

  std::string place() const { return fmt::format("{}:{}", input_.name(), number_); }

 private:
  const Input& input_;
  SerialReader reader_;
  DocumentBatch batch_;
  size_t next_ = 0;
  uint64_t number_ = 0;
};

}  // namespace tokmill
