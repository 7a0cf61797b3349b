#pragma once

#include <compare>
#include <cstdint>
#include <string_view>

/// What a template's output remembers about each of its bytes.
namespace tokmill::jinja {

enum class Speaker : uint8_t { kNobody, kAssistant, kTool, kOther };

struct Role {
  std::string_view name;
  Speaker speaker;
};

/// Those that a message may have.
constexpr Role kRoles[] = {{"user", Speaker::kOther},    {"assistant", Speaker::kAssistant},
                           {"system", Speaker::kOther},  {"developer", Speaker::kOther},
                           {"tool", Speaker::kTool},     {"ipython", Speaker::kTool},
                           {"function", Speaker::kTool}, {"environment", Speaker::kTool}};

/// One pass of a template's loop over one message. Later ones compare as greater.
struct Turn {
  static constexpr uint32_t kMostNumbers = uint32_t{1} << 29;

  uint32_t bits;  ///< 0 outside any.

  static Turn of(uint32_t number, bool is_nested, Speaker speaker) {
    return {number << 3 | uint32_t{is_nested} << 2 | uint32_t(speaker)};
  }
  Speaker speaker() const { return Speaker(bits & 3); }
  /// It began within another.
  bool is_nested() const { return (bits & 4) != 0; }

  bool operator==(const Turn&) const = default;
  bool operator<(Turn other) const { return bits < other.bits; }
};

struct Origin {
  static constexpr uint32_t kTemplate = 0;
  static constexpr uint32_t kRecord = 1;  ///< But no message of it: a tool, say.
  static constexpr uint32_t kFirstMessage = 2;

  uint32_t source;  ///< Who spelled it: one of the above, or a later message.
  Turn turn;        ///< In which it was written.

  bool operator==(const Origin&) const = default;
};

/// Bytes of one origin, from where the stretch before ends.
struct Stretch {
  uint32_t end;
  Origin origin;
};

}  // namespace tokmill::jinja
