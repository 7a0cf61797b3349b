#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace tokmill {

/// A small JSON value for manifests, settings and results. Objects keep their order.
/// An accessor throws an Error if the value is of another type.
class Json {
 public:
  using Array = std::vector<Json>;
  using Member = std::pair<std::string, Json>;
  using Object = std::vector<Member>;
  /// Valid JSON that is written as it is, and so keeps numbers of any size.
  struct Verbatim {
    std::string text;

    bool operator==(const Verbatim&) const = default;
  };

  Json() = default;
  Json(Verbatim value) : value_(std::move(value)) {}
  Json(bool value) : value_(value) {}
  template <std::integral T>
  Json(T value) : value_(static_cast<int64_t>(value)) {}
  Json(double value) : value_(value) {}
  Json(std::string value) : value_(std::move(value)) {}
  Json(std::string_view value) : value_(std::string(value)) {}
  Json(const char* value) : value_(std::string(value)) {}
  Json(Array value) : value_(std::move(value)) {}
  Json(Object value) : value_(std::move(value)) {}
  Json(const Json&);
  Json(Json&&) noexcept;
  Json& operator=(const Json&);
  Json& operator=(Json&&) noexcept;
  ~Json();

  /// Takes what Python writes, too; a number that does not fit reads as 0.
  static Json parse(std::string_view text);
  /// One line, or indented and with a last line feed.
  std::string dump(bool indent = false) const;

  bool is_null() const { return std::holds_alternative<std::monostate>(value_); }
  bool is_string() const { return std::holds_alternative<std::string>(value_); }
  bool is_array() const { return std::holds_alternative<Array>(value_); }
  bool is_object() const { return std::holds_alternative<Object>(value_); }
  bool boolean() const;
  uint64_t count() const;
  /// Of a number of either kind.
  double real() const;
  const std::string& string() const;
  const Array& array() const;
  const Object& object() const;

  /// The member, or null if it is missing or this is no object.
  const Json& operator[](std::string_view key) const;
  /// Whether it has the member, even if that is null.
  bool contains(std::string_view key) const;
  /// The member, which must be there.
  const Json& at(std::string_view key) const;
  /// Adds or replaces a member.
  void set(std::string_view key, Json value);
  /// Removes the member, if there is one.
  void erase(std::string_view key);

  bool boolean_or(bool fallback) const { return is_null() ? fallback : boolean(); }
  uint64_t count_or(uint64_t fallback) const { return is_null() ? fallback : count(); }
  std::string string_or(std::string_view fallback) const {
    return is_null() ? std::string(fallback) : string();
  }

  bool operator==(const Json& other) const;

 private:
  template <typename T>
  const T& get(std::string_view expected) const;
  void write(std::string& out, int depth) const;

  std::variant<std::monostate, bool, int64_t, double, std::string, Array, Object, Verbatim> value_;
};

/// Appends `text` as a JSON string. Invalid UTF-8 becomes U+FFFD, and no control stays raw.
void append_json_string(std::string& out, std::string_view text);

}  // namespace tokmill
