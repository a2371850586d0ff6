#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::python {
namespace {

std::vector<PyKernel> wrapped(const PyModule& module, const std::vector<Kernel>& kernels) {
  std::vector<PyKernel> all;
  all.reserve(kernels.size());
  for (const Kernel& kernel : kernels) all.emplace_back(module.cache, kernel);
  return all;
}

// The same object each time, so that `module["k"].launch(...)` in a loop loads and checks only once.
nb::object kernel_named(PyModule& self, const std::string& name) {
  const auto found = self.found.find(name);
  if (found != self.found.end()) return found->second;
  return self.found[name] = nb::cast(PyKernel(self.cache, self.module.kernel(name)));
}

nb::object ptx_of(const PyModule& self) {
  const std::span<const Image> images = self.module.images();
  if (images.size() != 1 || images.front().kind != ImageKind::ptx) return nb::none();
  const Extent extent = images.front().extent;
  return to_str(images.front().content().view.substr(extent.begin, extent.end - extent.begin));
}

void write_variable(const PyModule& self, const std::string& variable, nb::handle data, nb::handle stream) {
  const std::string bytes = buffer_bytes(data);
  CUstream_st* const handle = stream.is_none() ? nullptr : to_stream(stream);
  const nb::gil_scoped_release released;
  self.cache.current().write_bytes(variable, std::as_bytes(std::span(bytes)), handle);
}

}  // namespace

void bind_module(nb::module_& module) {
  using namespace nb::literals;
  const auto kernels = [](const PyModule& self) { return wrapped(self, self.module.kernels()); };
  nb::class_<PyModule>(module, "Module", nb::is_final(), "The device code in one file.")
      .def_prop_ro("source", [](const PyModule& self) { return to_str(self.module.source()); })
      .def_prop_ro("kernels", kernels)
      .def_prop_ro("ptx", ptx_of, "Its text, where it is one PTX module.")
      .def(
          "find", [](const PyModule& self, std::string_view name) { return wrapped(self, self.module.find(name)); },
          "name"_a, "Every kernel that a symbol or a C++ name matches.")
      .def("write", write_variable, "variable"_a, "data"_a, "stream"_a = nb::none(),
           "Write a __constant__ or __device__ variable from a buffer of exactly its size.")
      .def("__getitem__", kernel_named)
      .def("__contains__", [](const PyModule& self, std::string_view name) { return !self.module.find(name).empty(); })
      .def("__iter__", [=](const PyModule& self) { return nb::iter(nb::cast(kernels(self))); })
      .def("__len__", [](const PyModule& self) { return self.module.kernel_count(); })
      .def("__repr__", [](const PyModule& self) {
        return to_str(fmt::format("<Module {}: {}>", printable(self.module.source()),
                                  counted(self.module.kernel_count(), "kernel")));
      });
}

}  // namespace ptxsig::python
