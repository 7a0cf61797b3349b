#pragma once

#include <memory_resource>

#include "formats/base/buffer.hpp"
#include "lib/tokenizer/chat/jinja/value.hpp"

namespace tokmill::jinja {

/// What a template may use on one conversation.
struct Limits {
  /// Of values within values.
  static constexpr size_t kDeepestValue = 256;

  uint64_t steps;
  uint64_t output;  ///< In bytes, like the next.
  uint64_t memory;

  /// They grow with the record's size.
  static Limits for_record(uint64_t size);
};

/// The memory of one conversation: its values, and the text that is being written. It throws an
/// Error once a limit is passed. For one thread.
///
/// The text is a stack. Whoever needs a text of their own writes it at the end, and take()s it.
class Workspace {
 public:
  Workspace();

  /// Ends the life of all values.
  void reset(Limits limits);

  void spend(uint64_t steps) {
    steps_ += steps;
    if (steps_ > limits_.steps) [[unlikely]]
      refuse_steps();
  }
  /// For going over so many bytes.
  void spend_on(uint64_t size) { spend(size / 32); }

  template <typename T>
  T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
  }
  /// Of items that are yet to be set.
  Value make(Kind kind, size_t items);
  Value copy(Kind kind, std::span<const Value> items);
  /// `front` with more items. Doing that over and over takes linear time.
  Value append(const Value& front, std::span<const Value> more);

  /// The turn in which text is being written.
  Turn turn{};

  size_t position() const { return bytes_.size(); }
  std::string_view written() const { return view(bytes_); }
  std::span<const Stretch> stretches() const { return stretches_; }

  /// Bytes that were written in a turn which began within the present one stay in theirs.
  void write(std::string_view bytes, Origin origin = {}) {
    if (bytes.empty()) return;
    if (bytes_.size() + bytes.size() > limits_.output) [[unlikely]]
      refuse_output();
    spend_on(bytes.size());
    bytes_.append(bytes);
    origin.turn = std::max(origin.turn, turn);
    if (stretches_.empty() || stretches_.back().origin != origin) stretches_.push_back({0, origin});
    stretches_.back().end = uint32_t(bytes_.size());
  }
  void write(const Value& text) {
    for_each_stretch(text, [this](std::string_view bytes, Origin origin) { write(bytes, origin); });
  }

  /// Removes what has been written since `start`, and returns it as a text.
  Value take(size_t start) { return take_after(Value::of_text(""), start); }
  /// The same behind another text, whose bytes keep their turns. Doing that over and over takes
  /// linear time.
  Value take_after(const Value& front, size_t start);
  void discard(size_t start);

 private:
  void* allocate_bytes(size_t size);
  Joined* make_room(const Value& front, size_t bytes, size_t stretches);
  [[noreturn]] void refuse_steps() const;
  [[noreturn]] void refuse_output() const;

  Limits limits_ = Limits::for_record(0);
  uint64_t steps_ = 0;
  uint64_t allocated_ = 0;
  Buffer<char> first_block_;  // Enough for most conversations, which then allocate nothing.
  std::pmr::monotonic_buffer_resource arena_;
  Buffer<char> bytes_;
  Buffer<Stretch> stretches_;
};

}  // namespace tokmill::jinja
