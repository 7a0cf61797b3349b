#include "formats/base/error.hpp"
#include "lib/python/bindings.hpp"

namespace tokmill::bindings {
namespace {

void raise(const char* type, const Error& error) {
  const nb::object kind = nb::module_::import_("tokmill._errors").attr(type);
  PyErr_SetString(kind.ptr(), printable(error.what()).c_str());
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const UsageError& error) {
    raise("UsageError", error);
  } catch (const Error& error) {
    raise("Error", error);
  }
}

}  // namespace
}  // namespace tokmill::bindings

NB_MODULE(_native, module) {
  using namespace tokmill::bindings;
  nb::set_leak_warnings(false);  // Daemon threads and forked workers may well outlive the module.
  nb::register_exception_translator(translate);
  add_dataset(module);
  add_tokenizer(module);
  add_writer(module);
}
