#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "formats/base/error.hpp"
#include "lib/batch/batch_tokenizer.hpp"
#include "lib/io/cpus.hpp"
#include "lib/python/bindings.hpp"

namespace tokmill::bindings {
namespace {

/// Valid while the string lives.
std::string_view utf8_of(nb::handle text, size_t sample) {
  if (PyUnicode_Check(text.ptr()) == 0)
    throw nb::type_error(
        fmt::format("text {} is of type {}, not str", sample, Py_TYPE(text.ptr())->tp_name)
            .c_str());
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes != nullptr) return {bytes, size_t(size)};
  if (PyErr_ExceptionMatches(PyExc_UnicodeEncodeError) == 0) throw nb::python_error();
  PyErr_Clear();
  throw Error("text {}: the text has a lone surrogate, which is no character", sample);
}

/// A tuple, since no other thread can change that while the GIL is released.
Rows encode_all(const BatchTokenizer& self, const nb::tuple& texts, bool pairs,
                const RowOptions& options, unsigned threads) {
  std::vector<std::string_view> views;
  views.reserve(texts.size());
  for (const nb::handle text : texts)
    views.push_back(utf8_of(text, views.size() / (pairs ? 2 : 1)));
  const nb::gil_scoped_release unlocked;
  return self.encode(views, pairs, options, threads);
}

nb::object encode(const BatchTokenizer& self, const nb::tuple& texts, bool use_template) {
  return to_numpy<int32_t>(
      encode_all(self, texts, texts.size() == 2, {.use_template = use_template}, 1).ids);
}

nb::tuple encode_batch(const BatchTokenizer& self, const nb::tuple& texts, bool pairs,
                       bool use_template, bool offsets, bool labels, size_t max_length,
                       size_t stride, int truncation, bool keeps_overflow, unsigned threads) {
  Rows rows = encode_all(self, texts, pairs,
                         {use_template, offsets, labels, max_length, stride,
                          RowOptions::Truncation(truncation), keeps_overflow},
                         threads);
  return nb::make_tuple(
      to_numpy<int32_t>(std::move(rows.ids)), to_numpy<int32_t>(std::move(rows.offsets)),
      to_numpy<int8_t>(std::move(rows.sequences)), to_numpy<uint8_t>(std::move(rows.types)),
      to_numpy<int64_t>(std::move(rows.ends)), to_numpy<int64_t>(std::move(rows.samples)));
}

void construct(BatchTokenizer* self, const nb::bytes& name, const std::string& pattern,
               int special) {
  const std::string given(name.c_str(), name.size());
  const nb::gil_scoped_release unlocked;
  new (self) BatchTokenizer(given, pattern, SpecialTokens(special));
}

}  // namespace

void add_tokenizer(nb::module_& module) {
  module.def("usable_cpus", usable_cpus);
  nb::class_<BatchTokenizer>(module, "Tokenizer")
      .def("__init__", construct)
      .def("name", [](BatchTokenizer& self) { return nb::bytes(self.source().name().c_str()); })
      .def("vocabulary_size",
           [](const BatchTokenizer& self) { return self.tokenizer().vocabulary_size(); })
      .def("eos_token", [](BatchTokenizer& self) { return self.source().find_eos(); })
      .def("find",
           [](const BatchTokenizer& self, std::string_view token) {
             const TokenId id = self.tokenizer().find(token);
             return id != kNoToken ? std::optional(id) : std::nullopt;
           })
      .def("token",
           [](const BatchTokenizer& self, TokenId id) { return self.tokenizer().token(id); })
      .def("encode", encode)
      .def("encode_batch", encode_batch)
      .def("decode", [](const BatchTokenizer& self, const Integers& ids, bool skips_special) {
        const nb::gil_scoped_release unlocked;
        return self.decode({ids.data(), ids.size()}, skips_special);
      });
}

}  // namespace tokmill::bindings
