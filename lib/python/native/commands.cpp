#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "ptxsig/baseline.hpp"
#include "ptxsig/lint.hpp"
#include "ptxsig/request.hpp"
#include "ptxsig/text.hpp"

// What the functions in __init__.py call.
namespace ptxsig::python {
namespace {

using Strings = std::vector<std::string>;
using Modules = std::vector<const PyModule*>;

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

std::vector<Module> unwrapped(const Modules& modules) {
  std::vector<Module> all;
  all.reserve(modules.size());
  for (const PyModule* module : modules) all.push_back(module->module);
  return all;
}

Compiler compiler_named(std::string_view name) {
  if (name == "nvcc") return Compiler::nvcc;
  if (name == "nvrtc") return Compiler::nvrtc;
  if (name == "auto") return Compiler::automatic;
  throw Error(ErrorCode::usage, "compiler is 'auto', 'nvcc' or 'nvrtc', not " + backquoted(name));
}

void make_request(Request* request, std::string kernel, std::optional<std::string> proto, Strings sources,
                  const std::optional<std::string>& arch, std::string_view compiler, Strings instantiate,
                  Strings include, Strings define, std::string standard, Strings flags, std::string_view host,
                  Strings python_paths) {
  const Arch gpu = arch ? Arch::parse(*arch) : Arch{};
  CompileOptions compile{compiler_named(compiler), std::move(include), std::move(define),      std::move(standard), gpu,
                         std::move(instantiate),   std::move(flags),   std::move(python_paths)};
  new (request)
      Request{std::move(kernel), std::move(proto), std::move(sources), {std::move(compile), host_named(host)}, gpu};
}

Findings check_request(const PyModule& module, const Request& request, nb::handle grid, nb::handle block,
                       nb::handle cluster, std::optional<std::uint32_t> shared) {
  const auto extent = [](nb::handle value) { return value.is_none() ? std::nullopt : std::optional(to_extent(value)); };
  std::optional<LaunchShape> launch = LaunchShape{extent(grid), extent(block), shared.value_or(0), extent(cluster)};
  if (!launch->grid && !launch->block && !launch->cluster && !shared) launch.reset();
  return without_gil([&] { return check(module.module, request, launch).findings; });
}

Findings diff_modules(const std::variant<std::string, const PyModule*>& old, const Modules& next,
                      const Strings& new_paths, const Request& request, const std::optional<std::string>& accept) {
  const std::vector<Module> modules = unwrapped(next);
  return without_gil([&] {
    const auto* name = std::get_if<std::string>(&old);
    const Baseline baseline =
        name != nullptr ? Baseline::find(*name) : Baseline(std::get<const PyModule*>(old)->module);
    const Contract after = Contract::of(modules, baseline.folder_for(new_paths), refiner_for(modules, request));
    Findings findings = baseline.contract(request.options.compile).diff(after);
    if (accept) apply_accept_file(*accept, findings);
    return findings;
  });
}

}  // namespace

void bind_commands(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Request>(module, "Request", nb::is_final())
      .def("__init__", make_request, "kernel"_a, "proto"_a.none(), "sources"_a, "arch"_a.none(), "compiler"_a,
           "instantiate"_a, "include"_a, "define"_a, "std"_a, "flags"_a, "host"_a, "python_paths"_a);
  module.def("parse", [](const nb::bytes& data) {
    const std::string_view bytes(data.c_str(), data.size());
    return PyModule(without_gil([&] { return Module::parse(bytes); }));
  });
  module.def("load_text", [](std::string_view text, const Request& request) {
    return PyModule(without_gil([&] { return load_text(text, request.options.compile); }));
  });
  module.def("load_inputs", [](const Strings& paths, const Request& request) {
    const std::vector<Module> modules =
        without_gil([&] { return load_inputs(paths, {}, request.options.compile).modules; });
    return std::vector<PyModule>(modules.begin(), modules.end());
  });
  module.def("compile", [](std::string_view source, const Request& request) {
    return PyModule(without_gil([&] { return compile(source, request.options.compile).module; }));
  });
  module.def("resolve", [](const PyModule& loaded, const Request& request) {
    return PyKernel(loaded.cache, without_gil([&] { return resolve(loaded.module, request); }));
  });
  module.def("check", check_request, "module"_a, "request"_a, "grid"_a.none(), "block"_a.none(), "cluster"_a.none(),
             "shared"_a.none());
  module.def(
      "lint",
      [](const Modules& modules, const Request& request, const std::optional<std::string>& cuda, bool link) {
        return without_gil(
            [&] { return lint(unwrapped(modules), {cuda ? Version::parse(*cuda) : Version{}, request.gpu, link}); });
      },
      "modules"_a, "request"_a, "cuda"_a.none(), "link"_a);
  module.def("snapshot", [](const Modules& modules, const Request& request, const std::string& lock, bool force) {
    const std::vector<Module> all = unwrapped(modules);
    without_gil([&] { Contract::of(all, folder_of(lock), refiner_for(all, request)).write(lock, force); });
  });
  module.def("diff", diff_modules, "old"_a, "new"_a, "new_paths"_a, "request"_a, "accept"_a.none());
}

}  // namespace ptxsig::python
