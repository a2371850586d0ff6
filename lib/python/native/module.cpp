#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "handles.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::python {
namespace {

std::vector<PyKernel> wrapped(const PyModule& module, const std::vector<Kernel>& kernels) {
  std::vector<PyKernel> all;
  all.reserve(kernels.size());
  for (const Kernel& kernel : kernels) all.emplace_back(module, kernel);
  return all;
}

// The same object each time, so that `module["k"].launch(...)` in a loop loads and checks only once.
nb::object kernel_named(PyModule& self, const std::string& name) {
  const auto found = self.found.find(name);
  if (found != self.found.end()) return found->second;
  return self.found[name] = nb::cast(PyKernel(self, self.module.kernel(name)));
}

nb::object ptx_of(const PyModule& self) {
  const std::span<const Image> images = self.module.images();
  if (images.size() != 1 || images.front().kind != ImageKind::ptx) return nb::none();
  const Extent extent = images.front().extent;
  return to_str(extent.in(images.front().content().view));
}

// Those of the parameters and variables, from which all others can be reached.
std::vector<TypeRef> outermost_types(const Module& module) {
  std::vector<TypeRef> types;
  for (const Kernel& kernel : module.kernels()) {
    for (const Param& param : kernel.params()) types.push_back(param.type);
  }
  for (const Image& image : module.images()) {
    for (const Variable& variable : image.variables) {
      if (TypeRef type = type_of(VariableRef{&image, &variable})) types.push_back(std::move(type));
    }
  }
  return types;
}

nb::object dtype_named(const PyModule& self, std::string_view name) {
  const std::vector<TypeRef> roots = outermost_types(self.module);
  nb::list classes;
  for (const Type* type : reachable_types(roots)) {
    if (type->is_named() && type->kind != Kind::pointer && type->kind != Kind::array)
      classes.append(nb::cast(type, nb::rv_policy::reference));
  }
  return package_function("_interop", "dtype_named")(name, classes);
}

}  // namespace

void bind_module(nb::module_& module) {
  using namespace nb::literals;
  const auto kernels = [](const PyModule& self) { return wrapped(self, self.module.kernels()); };
  nb::class_<PyModule> type(module, "Module", nb::is_final(), "The device code in one file.");
  bind_variables(type);
  type.def_prop_ro("source", [](const PyModule& self) { return to_str(self.module.source()); })
      .def_prop_ro("kernels", kernels)
      .def_prop_ro("ptx", ptx_of, "Its text, where it is one PTX module.")
      .def(
          "find", [](const PyModule& self, std::string_view name) { return wrapped(self, self.module.find(name)); },
          "name"_a, "Every kernel that a symbol or a C++ name matches.")
      .def("dtype", dtype_named, "name"_a, "The NumPy type of a struct that a kernel or a variable uses.")
      .def_rw("_origin", &PyModule::origin)
      .def("__reduce__",
           [](const PyModule& self) {
             return nb::make_tuple(package_function("_pickling", "same"), nb::make_tuple(self.origin));
           })
      .def("__copy__", [](nb::object self) { return self; })
      .def("__deepcopy__", [](nb::object self, nb::handle /*memo*/) { return self; })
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
