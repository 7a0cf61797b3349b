#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/base/buffer.hpp"
#include "formats/base/bytes.hpp"
#include "formats/base/frozen.hpp"
#include "formats/base/members.hpp"

namespace tokmill {

/// Spares a tokenizer the building of its tables. Each constructor passes what is costly through
/// keep(). On a first run that builds it, and adds it to an *image*. On a later run the same calls
/// come in the same order, and get their results from the image, large arrays without a copy.
///
/// An image is only for the very program that wrote it, so it has no version. It holds plain values
/// as they are in memory, and containers as their size and then their elements.
class TableStore {
 public:
  /// Of Frozen arrays, within an image.
  static constexpr size_t kAlignment = 64;

  /// Only builds.
  TableStore() = default;
  static TableStore recording();
  /// `image` must be aligned.
  static TableStore replaying(Frozen<char> image);

  /// What `build()` gives: plain values, strings, vectors, variants, optionals and Frozen arrays,
  /// or anything whose members_of() are such. Throws an Error if an image ends too early.
  template <typename Build>
  auto keep(Build&& build) {
    if (mode_ == Mode::kReplaying) return next<decltype(build())>();
    auto value = build();
    add(value);
    return value;
  }

  // The two halves of keep().
  template <typename T>
  void add(const T& value) {
    assert(mode_ != Mode::kReplaying);
    if (is_recording()) write(value);
  }
  template <typename T>
  T next() {
    assert(mode_ == Mode::kReplaying);
    T value{};
    read(value);
    return value;
  }

  bool is_recording() const { return mode_ == Mode::kRecording; }
  std::string_view recorded() const { return view(recorded_); }

 private:
  enum class Mode { kBuilding, kRecording, kReplaying };

  template <typename T>
  void write(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      recorded_.append(bytes_of_value(value));
    } else {
      std::apply([&](const auto&... members) { (write(members), ...); }, members_of(value));
    }
  }
  template <typename T>
  void read(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      value = load<T>(take(1, sizeof(T)));
    } else {
      std::apply([&](auto&... members) { (read(members), ...); }, members_of(value));
    }
  }

  void write(const std::string& text);
  void read(std::string& text);

  template <typename T>
  void write(const std::vector<T>& values) {
    write(values.size());
    if constexpr (std::is_trivially_copyable_v<T>) {
      recorded_.append(bytes_of(values));
    } else {
      for (const T& value : values) write(value);
    }
  }
  template <typename T>
  void read(std::vector<T>& values) {
    values.resize(read_count());
    if constexpr (std::is_trivially_copyable_v<T>) {
      const char* bytes = take(values.size(), sizeof(T));
      std::copy_n(bytes, bytes_of(values).size(), reinterpret_cast<char*>(values.data()));
    } else {
      for (T& value : values) read(value);
    }
  }

  template <typename T>
  void write(const Frozen<T>& values) {
    write(values.size());
    recorded_.append(std::string(padding_after(recorded_.size()), '\0'));
    recorded_.append(bytes_of(values));
  }
  template <typename T>
  void read(Frozen<T>& values) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= kAlignment);
    const size_t count = read_count();
    take(padding_after(taken_), 1);
    values = {{reinterpret_cast<const T*>(take(count, sizeof(T))), count}, image_.holder()};
  }

  template <typename T>
  void write(const std::optional<T>& value) {
    write(size_t{value.has_value()});
    if (value) write(*value);
  }
  template <typename T>
  void read(std::optional<T>& value) {
    if (read_size() != 0) read(value.emplace());
  }

  template <typename... Kinds>
  void write(const std::variant<Kinds...>& value) {
    write(value.index());
    std::visit([&](const auto& held) { write(held); }, value);
  }
  template <typename... Kinds>
  void read(std::variant<Kinds...>& value) {
    const size_t wanted = read_size();
    size_t index = 0;
    const auto read_if_wanted = [&]<typename Kind>(std::type_identity<Kind>) {
      if (index == wanted) read(value.template emplace<Kind>());
      ++index;
    };
    (read_if_wanted(std::type_identity<Kinds>()), ...);
  }

  static size_t padding_after(size_t size) { return (kAlignment - size % kAlignment) % kAlignment; }
  size_t read_size() { return load<size_t>(take(1, sizeof(size_t))); }
  /// Of elements that follow, each of which takes a byte at least.
  size_t read_count();
  const char* take(size_t count, size_t size);
  void require(size_t count, size_t size) const;

  Mode mode_ = Mode::kBuilding;
  Buffer<char> recorded_;
  Frozen<char> image_;
  size_t taken_ = 0;
};

}  // namespace tokmill
