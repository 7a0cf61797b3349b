#include "lib/pretokenize/scanner.hpp"

#include <cstdlib>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {

Kernel chosen_kernel() {
  const std::vector<Kernel> kernels = available_kernels();
  const char* wanted = std::getenv("TOKMILL_KERNEL");
  if (wanted == nullptr || *wanted == '\0') return kernels.back();
  std::vector<std::string_view> names;
  for (const Kernel& kernel : kernels) {
    if (kernel.name == wanted) return kernel;
    names.push_back(kernel.name);
  }
  throw UsageError("TOKMILL_KERNEL is {}, but this CPU runs only: {}", quote(wanted),
                   join(names, ", "));
}

}  // namespace tokmill
