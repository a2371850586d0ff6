#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "handles.hpp"
#include "ptxsig/text.hpp"

// The class Kernel.
namespace ptxsig::python {
namespace {

Prototype parsed(std::string_view text, std::optional<std::string_view> host) {
  return Prototype::parse(text, host ? std::optional(host_named(*host)) : std::nullopt);
}

nb::tuple reduce(const PyKernel& self) {
  return nb::make_tuple(
      package_function("_pickling", "kernel"),
      nb::make_tuple(self.origin, to_str(self.kernel.symbol()), to_str(self.kernel.unit()), self.steps));
}

}  // namespace

void bind_kernel(nb::module_& module) {
  using namespace nb::literals;
  static std::array slots{PyType_Slot{Py_tp_methods, kernel_calls()}, PyType_Slot{}};

  nb::class_<PyKernel> kernel(module, "Kernel", nb::is_final(), nb::type_slots(slots.data()),
                              "One kernel of a module.");
  bind_resources(module, kernel);
  kernel.def_prop_ro("name", [](const PyKernel& self) { return to_str(self.kernel.name()); })
      .def_prop_ro("symbol", [](const PyKernel& self) { return to_str(self.kernel.symbol()); })
      .def_prop_ro("unit", [](const PyKernel& self) { return str_or_none(self.kernel.unit()); })
      .def_prop_ro("params",
                   [](const PyKernel& self) -> const std::vector<Param>& { return self.kernel.signature().params; })
      .def_prop_ro("size", [](const PyKernel& self) { return self.kernel.signature().size; })
      .def_prop_ro("architectures", [](const PyKernel& self) { return self.kernel.architectures(); })
      .def_prop_ro(
          "dtype", [](nb::handle self) { return package_function("_interop", "dtype")(self); },
          "The argument buffer as a NumPy structured type.")
      .def_prop_ro(
          "struct_format", [](nb::handle self) { return package_function("_interop", "struct_format")(self); },
          "The format string for PyCUDA's prepare().")
      .def(
          "on",
          [](const PyKernel& self, std::string_view arch) {
            return PyKernel(self, self.kernel.on(Arch::parse(arch)), nb::make_tuple("on", arch));
          },
          "arch"_a, "The kernel as it is laid out on a GPU such as 'sm_90'.")
      .def(
          "with_prototype",
          [](const PyKernel& self, std::string_view proto, std::optional<std::string_view> host) {
            return PyKernel(self, self.kernel.with(parsed(proto, host)), nb::make_tuple("with_prototype", proto, host));
          },
          "proto"_a, "host"_a = nb::none(), "The kernel with the names and types that a prototype adds.")
      .def(
          "check",
          [](const PyKernel& self, std::string_view proto, std::optional<std::string_view> host) {
            return self.kernel.check(parsed(proto, host));
          },
          "proto"_a, "host"_a = nb::none(), "Every way in which a prototype fails to fit.")
      .def("__reduce__", reduce)
      .def("__copy__", [](nb::object self) { return self; })
      .def("__deepcopy__", [](nb::object self, nb::handle /*memo*/) { return self; })
      .def("__repr__", [](const PyKernel& self) {
        return to_str(fmt::format("<Kernel {}>", printable(elided(to_string(self.kernel.signature()), 400))));
      });
}

}  // namespace ptxsig::python
