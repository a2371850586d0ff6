#include <fmt/core.h>

#include "handles.hpp"

// What a kernel takes of the current GPU, under cuda.core's names.
namespace ptxsig::python {
namespace {

using driver::Attributes;
using driver::SuggestedLaunch;

struct Occupancy {
  driver::Function function;
};

// Loading may compile the source again.
driver::Function loaded(const PyKernel& self) {
  return without_gil([&] { return self.guest.function(); });
}

void bind_attributes(nb::module_& module) {
  nb::class_<Attributes>(module, "Attributes", nb::is_final(), "What a loaded kernel takes of the GPU.")
      .def_ro("num_regs", &Attributes::num_regs, "For each thread.")
      .def_ro("shared_size_bytes", &Attributes::shared_size_bytes, "Static shared memory.")
      .def_ro("const_size_bytes", &Attributes::const_size_bytes)
      .def_ro("local_size_bytes", &Attributes::local_size_bytes, "For each thread.")
      .def_ro("max_threads_per_block", &Attributes::max_threads_per_block)
      .def_ro("max_dynamic_shared_size_bytes", &Attributes::max_dynamic_shared_size_bytes,
              "As it stands; a launch raises it.")
      .def_ro("ptx_version", &Attributes::ptx_version)
      .def_ro("binary_version", &Attributes::binary_version)
      .def("__repr__", [](const Attributes& self) {
        return to_str(
            fmt::format("<Attributes num_regs={} shared_size_bytes={} local_size_bytes={} max_threads_per_block={}>",
                        self.num_regs, self.shared_size_bytes, self.local_size_bytes, self.max_threads_per_block));
      });
}

void bind_occupancy(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Occupancy>(module, "Occupancy", nb::is_final(), "How many of a kernel's blocks run at once.")
      .def(
          "max_active_blocks_per_multiprocessor",
          [](const Occupancy& self, int block_size, std::uint32_t shared) {
            return self.function.max_active_blocks_per_multiprocessor(block_size, shared);
          },
          "block_size"_a, "dynamic_shared_memory_size"_a = 0)
      .def(
          "max_potential_block_size",
          [](const Occupancy& self, std::uint32_t shared, int limit) {
            const SuggestedLaunch best = self.function.max_potential_block_size(shared, limit);
            return package_function("_interop", "SuggestedLaunch")(best.min_grid_size, best.max_block_size);
          },
          "dynamic_shared_memory_needed"_a = 0, "block_size_limit"_a = 0,
          "The block size of the best occupancy, and the grid that then fills the GPU.")
      .def(
          "available_dynamic_shared_memory_per_block",
          [](const Occupancy& self, int blocks, int block_size) {
            return self.function.available_dynamic_shared_memory_per_block(blocks, block_size);
          },
          "num_blocks_per_multiprocessor"_a, "block_size"_a);
}

}  // namespace

void bind_resources(nb::module_& module, nb::class_<PyKernel>& kernel) {
  bind_attributes(module);
  bind_occupancy(module);
  nb::class_<driver::Completion>(module, "Completion", nb::is_final())
      .def("wait", &driver::Completion::wait, nb::call_guard<nb::gil_scoped_release>());
  kernel.def_prop_ro("attributes", [](const PyKernel& self) { return loaded(self).attributes(); })
      .def_prop_ro("occupancy", [](const PyKernel& self) { return Occupancy{loaded(self)}; })
      .def_prop_ro(
          "handle", [](const PyKernel& self) { return reinterpret_cast<std::uintptr_t>(loaded(self).handle()); },
          "The CUfunction in the current context. It is valid as long as this object lives.");
}

}  // namespace ptxsig::python
