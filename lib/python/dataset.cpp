#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <memory>

#include "lib/dataset/mapped_dataset.hpp"
#include "lib/python/bindings.hpp"

namespace tokmill::bindings {
namespace {

using Mapped = std::shared_ptr<const MappedDataset>;

/// A read-only array that keeps the mapping alive.
nb::object view_of(const Mapped& dataset, std::string_view bytes, IdType type) {
  const nb::object raw =
      nb::ndarray<nb::numpy, const uint8_t>(
          bytes.data(), {bytes.size() - bytes.size() % size_of(type)}, keep(dataset))
          .cast();
  return raw.attr("view")(name_of(type));
}

struct Dataset {
  explicit Dataset(const nb::bytes& prefix)
      : mapped(std::make_shared<MappedDataset>(std::string(prefix.c_str(), prefix.size()))),
        tokens(view_of(mapped, mapped->data(), layout().type)) {}

  const IndexLayout& layout() const { return mapped->layout(); }

  /// Slicing an array is the cheapest way to a view.
  nb::object slice(MappedDataset::Range ids) const {
    PyObject* view = PySequence_GetSlice(tokens.ptr(), Py_ssize_t(ids.begin), Py_ssize_t(ids.end));
    if (view == nullptr) throw nb::python_error();
    return nb::steal(view);
  }

  /// A negative number counts from the end.
  uint64_t resolve(int64_t number) const {
    const auto count = int64_t(layout().sequences);
    return uint64_t(number < 0 && number >= -count ? number + count : number);
  }

  nb::object index_array(uint64_t at, uint64_t count, IdType type) const {
    return view_of(mapped, mapped->index().substr(at, count * size_of(type)), type);
  }

  Mapped mapped;
  nb::object tokens;
};

PyObject* get_item(PyObject* self, PyObject* key) {
  // Numpy's arrays claim to be indexes too.
  if (nb::inst_ready(self) &&
      (PyLong_CheckExact(key) != 0 || (PyIndex_Check(key) != 0 && PySequence_Check(key) == 0))) {
    const Dataset& dataset = *nb::inst_ptr<Dataset>(self);
    const Py_ssize_t number = PyNumber_AsSsize_t(key, PyExc_IndexError);
    if (number == -1 && PyErr_Occurred() != nullptr) return nullptr;
    try {
      return dataset.slice(dataset.mapped->sequence(dataset.resolve(number))).release().ptr();
    } catch (const std::exception&) {
      // The slow way raises it as the right Python exception.
    }
  }
  return PyObject_CallMethod(self, "_select", "(O)", key);
}

/// A row for each of the sequences, of the `width` or else of the longest's, and their lengths.
nb::tuple gather(const Dataset& dataset, const Integers& numbers, int64_t width, int64_t padding) {
  Buffer<int64_t> ids;
  Buffer<int64_t> lengths;
  auto columns = size_t(std::max<int64_t>(width, 0));
  {
    const nb::gil_scoped_release unlocked;
    const std::span<const int64_t> chosen(numbers.data(), numbers.size());
    for (const int64_t number : chosen) {
      const auto [begin, end] = dataset.mapped->sequence(dataset.resolve(number));
      if (width < 0) columns = std::max(columns, end - begin);
    }
    if (columns > INT32_MAX) throw std::bad_alloc();
    ids.resize(chosen.size() * columns);
    for (size_t i = 0; i < chosen.size(); ++i)
      lengths.push_back(int64_t(dataset.mapped->copy(
          dataset.resolve(chosen[i]), {ids.data() + i * columns, columns}, padding)));
  }
  return nb::make_tuple(to_numpy<int64_t>(std::move(ids)).attr("reshape")(numbers.size(), columns),
                        to_numpy<int64_t>(std::move(lengths)));
}

}  // namespace

void add_dataset(nb::module_& module) {
  // A slot of its own spares each read the dispatch of a method.
  static const PyType_Slot kSlots[] = {{Py_mp_subscript, reinterpret_cast<void*>(get_item)},
                                       {0, nullptr}};
  nb::class_<Dataset>(module, "Dataset", nb::type_slots(kSlots))
      .def(nb::init<const nb::bytes&>())
      .def("__len__", [](const Dataset& self) { return self.layout().sequences; })
      .def_ro("tokens", &Dataset::tokens, "All the ids, back to back.")
      .def_prop_ro(
          "format", [](const Dataset& self) { return name_of(self.layout().format); },
          "megatron or fairseq.")
      .def_prop_ro(
          "sizes",
          [](const Dataset& self) {
            return self.index_array(self.layout().lengths_at(), self.layout().sequences,
                                    IdType::kInt32);
          },
          "The length of each sequence.")
      .def("_prefix", [](const Dataset& self) { return nb::bytes(self.mapped->prefix().c_str()); })
      .def("_sequence",
           [](const Dataset& self, int64_t number) {
             return self.slice(self.mapped->sequence(self.resolve(number)));
           })
      .def("_document",
           [](const Dataset& self, uint64_t number) {
             return self.slice(self.mapped->document_ids(number));
           })
      .def("_document_count", [](const Dataset& self) { return self.layout().documents; })
      .def("_document_starts",
           [](const Dataset& self) {
             return self.index_array(self.layout().documents_at(), self.layout().documents + 1,
                                     IdType::kInt64);
           })
      .def("_gather", gather);
}

}  // namespace tokmill::bindings
