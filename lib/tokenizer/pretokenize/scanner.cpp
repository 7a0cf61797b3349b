#include "lib/tokenizer/pretokenize/scanner.hpp"

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/os/environment.hpp"

namespace tokmill {

Kernel plain_kernel() {
  return {"regex", available_kernels().front().scanner, make_keys_singly, true};
}

Kernel chosen_kernel() {
  std::vector<Kernel> kernels = available_kernels();
  kernels.insert(kernels.begin(), plain_kernel());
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
