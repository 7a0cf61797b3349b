#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "formats/base/error.hpp"
#include "formats/base/strings.hpp"
#include "lib/api/chat_tokenizer.hpp"
#include "lib/os/limits.hpp"
#include "lib/python/bindings.hpp"

namespace tokmill::bindings {
namespace {

/// The value that the `argument` names.
template <typename Enum, size_t Size>
Enum chosen(const Named<Enum> (&table)[Size], std::string_view argument, std::string_view name) {
  const Named<Enum>* row = row_named(table, name);
  if (row != nullptr) return row->value;
  std::vector<std::string_view> names;
  for (const Named<Enum>& other : table) names.push_back(other.name);
  throw UsageError("{}: '{}' is not one of {}", argument, name, join(names, "|"));
}

/// Valid while the string lives.
std::string_view utf8_of(nb::handle text, size_t sample) {
  if (PyUnicode_Check(text.ptr()) == 0)
    throw nb::type_error(
        fmt::format("text {} is of type {}, not str", sample, nb::inst_name(text).c_str()).c_str());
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
                       size_t stride, std::string_view truncation, bool keeps_overflow,
                       unsigned threads) {
  Rows rows =
      encode_all(self, texts, pairs,
                 {use_template, offsets, labels, max_length, stride,
                  chosen(RowOptions::kTruncations, "truncation", truncation), keeps_overflow},
                 threads);
  return nb::make_tuple(
      to_numpy<int32_t>(std::move(rows.ids)), to_numpy<int32_t>(std::move(rows.offsets)),
      to_numpy<int8_t>(std::move(rows.sequences)), to_numpy<uint8_t>(std::move(rows.types)),
      to_numpy<int64_t>(std::move(rows.ends)), to_numpy<int64_t>(std::move(rows.samples)));
}

void construct(BatchTokenizer* self, const nb::bytes& name, const std::string& pattern,
               std::string_view special, const std::string& rules, const nb::tuple& declared) {
  TokenizerChoice choice{{name.c_str(), name.size()}, pattern};
  if (!rules.empty()) choice.rules = chosen(kRules, "rules", rules);
  for (const nb::handle pair : declared)
    choice.special.push_back({nb::cast<std::string>(pair[0]), nb::cast<TokenId>(pair[1])});
  const nb::gil_scoped_release unlocked;
  new (self) BatchTokenizer(choice, chosen(kSpecialTokenTreatments, "special_tokens", special));
}

/// It keeps the GIL, so that only one thread at a time reads the tokenizer's files.
void construct_chat(ChatTokenizer* self, BatchTokenizer& tokenizer, const nb::bytes& path,
                    const nb::tuple& variables, const std::string& date,
                    std::string_view train_on) {
  chat::ChatOptions options{.template_path = {path.c_str(), path.size()},
                            .date = date,
                            .train_on = chosen(chat::kTrainingChoices, "train_on", train_on)};
  for (const nb::handle pair : variables)
    options.variables.emplace_back(nb::cast<std::string>(pair[0]), nb::cast<std::string>(pair[1]));
  new (self) ChatTokenizer(tokenizer, options);
}

template <typename Loaded>
nb::list warnings_of(const Loaded& self) {
  nb::list all;
  for (const std::string& text : self.warnings()) all.append(one_line(text));
  return all;
}

nb::tuple encode_chats(const ChatTokenizer& self, const nb::tuple& records, unsigned threads) {
  std::vector<std::string_view> views;
  views.reserve(records.size());
  for (const nb::handle record : records) views.push_back(utf8_of(record, views.size()));
  ChatTokenizer::Encoded all;
  {
    const nb::gil_scoped_release unlocked;
    all = self.encode(views, threads);
  }
  return nb::make_tuple(to_numpy<int32_t>(std::move(all.ids)),
                        to_numpy<uint8_t>(std::move(all.mask)),
                        to_numpy<int64_t>(std::move(all.ends)), warnings_of(all.counts));
}

}  // namespace

void add_tokenizer(nb::module_& module) {
  module.def("usable_cpus", default_threads);
  nb::class_<BatchTokenizer>(module, "Tokenizer")
      .def("__init__", construct)
      .def("name", [](BatchTokenizer& self) { return nb::bytes(self.source().name().c_str()); })
      .def("warnings", warnings_of<BatchTokenizer>)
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
  nb::class_<ChatTokenizer>(module, "ChatTokenizer")
      .def("__init__", construct_chat, nb::keep_alive<1, 2>())
      .def("warnings", warnings_of<ChatTokenizer>)
      .def("encode", encode_chats);
}

}  // namespace tokmill::bindings
