#include "lib/pretokenize/scanner.hpp"

#include "formats/base/environment.hpp"
#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"

namespace tokmill {

Kernel chosen_kernel() {
  const std::vector<Kernel> kernels = available_kernels();
  const std::string wanted = environment("TOKMILL_KERNEL");
  if (wanted.empty()) return kernels.back();
  std::vector<std::string_view> names;
  for (const Kernel& kernel : kernels) {
    if (kernel.name == wanted) return kernel;
    names.push_back(kernel.name);
  }
  throw UsageError("TOKMILL_KERNEL is {}, but this CPU runs only: {}", quote(wanted),
                   join(names, ", "));
}

}  // namespace tokmill
