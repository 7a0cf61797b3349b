#pragma once

#include <array>

#include "formats/base/error.hpp"
#include "lib/tokenizer/chat/jinja/operations.hpp"

/// The filters, tests, methods and functions that a template can name.
namespace tokmill::jinja {

/// What a template says with `raise_exception`.
class Refusal : public Error {
 public:
  using Error::Error;
};

struct Call {
  Workspace& space;
  Value self;  ///< What is filtered or tested, or what the method belongs to.
  std::span<const Value> positional;
  Value named = Value::of_items(Kind::kObject, {});

  /// The arguments for these parameters, which are absent if they were not given. Throws an Error
  /// for any other.
  template <typename... Names>
  std::array<Value, sizeof...(Names)> bind(Names... names) const {
    const std::array<std::string_view, sizeof...(Names)> parameters{names...};
    std::array<Value, sizeof...(Names)> arguments;
    bind_all(parameters, arguments);
    return arguments;
  }
  void bind() const {
    if (!positional.empty() || named.size > 0) throw Error("a call has arguments, and takes none");
  }
  void bind_all(std::span<const std::string_view> parameters, std::span<Value> arguments) const;
};

/// These two throw an Error for an argument of another type.
int64_t integer_or(const Value& argument, int64_t usual);
std::string_view text_of(const Value& argument);

/// By its "role". Nobody if it has none.
Speaker speaker_of(const Value& object);

struct NamedBuiltin {
  std::string_view name;
  Builtin function;  ///< Null for one that Jinja has, and tokmill lacks.
};

/// These give null for a name that Jinja does not know either.
const NamedBuiltin* find_filter(std::string_view name);
const NamedBuiltin* find_test(std::string_view name);
const NamedBuiltin* find_function(std::string_view name);

/// What a name is as a method of each type. Null where Python has none.
struct Method {
  std::string_view name;
  Builtin of_text = nullptr;
  Builtin of_object = nullptr;
  Builtin of_list = nullptr;

  Builtin of(const Value& value) const;
};

/// Null if no type has it.
const Method* find_method(std::string_view name);
/// Stands for those that would change a value, which the sandbox hides.
Value changing_method(const Call& call);
/// Stands for those that tokmill lacks.
Value unsupported_method(const Call& call);

/// Transformers' `strftime_now`, as a method of a date in the form YYYY-MM-DD. Throws a UsageError
/// if that is empty.
Value format_date(const Call& call);
bool is_date(std::string_view text);

}  // namespace tokmill::jinja
