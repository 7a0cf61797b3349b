#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

#include "formats/base/error.hpp"

namespace tokmill {

/// A shared library that takes longer to load than a small job takes to run, and so is loaded only
/// once it is needed. It stays loaded.
class LazyLibrary {
 public:
  /// Takes a package's own copy, or else the first of the `names` that the system has. `advice` is
  /// the message if there is none.
  LazyLibrary(std::initializer_list<const char*> names, std::string advice)
      : handle_(dlopen((std::string("tokmill-") + *names.begin()).c_str(), RTLD_NOW)),
        advice_(std::move(advice)) {
    for (const char* name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name, RTLD_NOW);
    }
  }

  /// Throws an Error if there is no such function.
  template <typename Function>
  Function* find(const char* name) const {
    void* symbol = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    if (symbol == nullptr) throw Error("{}", advice_);
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  void* handle_;
  std::string advice_;
};

/// A function of a module of tokmill's own, which stays loaded. Throws an Error with the loader's
/// words if the module or a library that it needs cannot be loaded.
template <typename Function>
Function* load_function(const std::string& module, const char* name) {
  void* handle = dlopen(module.c_str(), RTLD_LAZY);
  void* symbol = handle != nullptr ? dlsym(handle, name) : nullptr;
  if (symbol == nullptr) throw Error("{}", dlerror());
  return reinterpret_cast<Function*>(symbol);
}

}  // namespace tokmill
