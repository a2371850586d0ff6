#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "handles.hpp"
#include "ptxsig/text.hpp"

// Type, Field, Param and Finding. Each object keeps alive the one that it points into.
namespace ptxsig::python {
namespace {

std::optional<std::uint32_t> unless_zero(std::uint32_t number) {
  return number != 0 ? std::optional(number) : std::nullopt;
}

Finding with_keywords(Finding finding) {
  finding.help += keywords_for(finding.setting);
  return finding;
}

void bind_types(nb::module_& module) {
  nb::class_<Type> type(module, "Type", nb::is_final(), "A host type.");
  nb::class_<Field>(module, "Field", nb::is_final(), "A member of a struct or vector.")
      .def_prop_ro("name", [](const Field& self) { return str_or_none(self.name); })
      .def_prop_ro("type", [](const Field& self) { return self.type; })
      .def_ro("offset", &Field::offset)
      .def_ro("bit_offset", &Field::bit_offset)
      .def_ro("bit_width", &Field::bit_width)
      .def("__repr__", [](const Field& self) {
        return to_str(fmt::format("<Field {} {} at {}>", to_string(*self.type), self.name, self.offset));
      });
  type.def_prop_ro("kind", [](const Type& self) { return to_str(to_string(self.kind)); })
      .def_prop_ro("name", [](const Type& self) { return str_or_none(self.name); })
      .def_ro("size", &Type::size)
      .def_ro("align", &Type::align, "0 where it is unknown.")
      .def_ro("count", &Type::count)
      .def_prop_ro("sign", [](const Type& self) { return str_or_none(to_string(self.sign)); })
      .def_prop_ro("format", [](const Type& self) { return str_or_none(to_string(self.format)); })
      .def_prop_ro("role", [](const Type& self) { return str_or_none(to_string(self.role)); })
      .def_prop_ro("element", [](const Type& self) { return self.element; })
      .def_prop_ro("partial", &Type::is_partial)
      .def_ro("fields", &Type::fields)
      .def_prop_ro(
          "dtype", [](nb::handle self) { return package_function("_interop", "dtype_of")(self); },
          "The same layout in NumPy.")
      .def_prop_ro("enumerators",
                   [](const Type& self) {
                     const nb::dict values;
                     for (const auto& [name, value] : self.enumerators) values[to_str(name)] = value;
                     return values;
                   })
      .def("__repr__", [](const Type& self) { return to_str(fmt::format("<Type {}>", elided(to_string(self), 200))); });
}

}  // namespace

void bind_model(nb::module_& module) {
  bind_types(module);
  nb::class_<Param>(module, "Param", nb::is_final(), "A kernel's parameter.")
      .def_prop_ro("name", [](const Param& self) { return str_or_none(self.name); })
      .def_prop_ro("type", [](const Param& self) { return self.type.get(); })
      .def_prop_ro("ptx_type", [](const Param& self) { return str_or_none(self.ptx.type.name); })
      .def_prop_ro("unused", [](const Param& self) { return self.access.is_unused; })
      .def_ro("offset", &Param::offset)
      .def_ro("size", &Param::size)
      .def_prop_ro("align", [](const Param& self) { return unless_zero(self.align); })
      .def_prop_ro("direction", [](const Param& self) { return str_or_none(to_string(direction(*self.type))); })
      .def_prop_ro("evidence", [](const Param& self) { return to_str(to_string(self.evidence)); })
      .def("__repr__", [](const Param& self) {
        return to_str(fmt::format("<Param {}: {} at {}>", elided(to_string(self), 200), counted(self.size, "byte"),
                                  self.offset ? std::to_string(*self.offset) : "an offset that depends on the GPU"));
      });
  nb::class_<Finding>(module, "Finding", nb::is_final(), "One result of check, lint or diff.")
      .def_prop_ro("rule", [](const Finding& self) { return to_str(info(self.rule).name); })
      .def_prop_ro("severity", [](const Finding& self) { return to_str(to_string(self.severity)); })
      .def_prop_ro("kernel", [](const Finding& self) { return str_or_none(self.kernel); })
      .def_ro("param", &Finding::param)
      .def_prop_ro("message", [](const Finding& self) { return to_str(self.message); })
      .def_prop_ro("help", [](const Finding& self) { return str_or_none(with_keywords(self).help); })
      .def_prop_ro("file", [](const Finding& self) { return str_or_none(self.location.file); })
      .def_prop_ro("member", [](const Finding& self) { return str_or_none(self.location.member); })
      .def_prop_ro("line", [](const Finding& self) { return unless_zero(self.location.line); })
      .def("__str__", [](const Finding& self) { return to_str(trimmed(to_string(with_keywords(self)))); })
      .def("__repr__", [](const Finding& self) {
        return to_str(fmt::format("<Finding {}[{}]: {}>", to_string(self.severity), info(self.rule).name,
                                  printable(self.message)));
      });
}

}  // namespace ptxsig::python
