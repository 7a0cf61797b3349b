#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "lib/api/batch_tokenizer.hpp"
#include "lib/api/dataset_builder.hpp"
#include "lib/api/messages.hpp"
#include "lib/python/bindings.hpp"

namespace tokmill::bindings {
namespace {

/// Its methods keep the GIL, so that only one thread at a time uses it.
struct Writer {
  Writer(const nb::bytes& prefix, const std::string& format, const std::string& dtype,
         BatchTokenizer* tokenizer) {
    const auto* format_row = row_named(kDatasetFormats, format);
    const auto* type_row = row_named(kIdTypes, dtype);
    if (format_row == nullptr || !format_row->is_offered)
      throw UsageError("format: {} is not known", quote(format));
    if (dtype != "auto" && (type_row == nullptr || !type_row->is_offered))
      throw UsageError("dtype: {} is not one of auto|uint16|int32|uint32", quote(dtype));
    const DatasetBuilder::Options options{
        .prefix = {prefix.c_str(), prefix.size()},
        .format = format_row->value,
        .type = type_row != nullptr ? std::optional(type_row->value) : std::nullopt,
        .tokenizer = tokenizer != nullptr ? &tokenizer->source() : nullptr};
    const auto keep_warning = [this](const std::string& text) { warnings.append(one_line(text)); };
    with_arguments_named([&] { builder.emplace(options, RunOptions{.on_warning = keep_warning}); });
  }

  DatasetBuilder& open() {
    if (!builder) throw UsageError("the writer is closed");
    return *builder;
  }

  void add(const Integers& ids, const std::optional<Integers>& mask) {
    std::optional<std::span<const int64_t>> values;
    if (mask) values.emplace(mask->data(), mask->size());
    try {
      open().add({ids.data(), ids.size()}, values);
    } catch (const IoError&) {
      builder.reset();  // Its files may lack something.
      throw;
    }
  }

  std::string publish() {
    std::string counts = open().publish().counts.dump();
    builder.reset();
    return counts;
  }

  nb::list warnings;
  std::optional<DatasetBuilder> builder;
};

}  // namespace

void add_writer(nb::module_& module) {
  nb::class_<Writer>(module, "Writer")
      .def(nb::init<const nb::bytes&, const std::string&, const std::string&, BatchTokenizer*>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def_ro("warnings", &Writer::warnings)
      .def("add", &Writer::add, nb::arg(), nb::arg().none())
      .def("publish", &Writer::publish)
      .def("discard", [](Writer& self) { self.builder.reset(); });
}

}  // namespace tokmill::bindings
