#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "launch_options.hpp"
#include "ptxsig/bindings.hpp"
#include "ptxsig/check.hpp"
#include "ptxsig/diff.hpp"
#include "ptxsig/lint.hpp"
#include "ptxsig/text.hpp"

// What the functions in __init__.py call.
namespace ptxsig::python {
namespace {

using Strings = std::vector<std::string>;
using PyInput = std::variant<std::string, const PyModule*>;
using PyInputs = std::vector<PyInput>;
using AcceptFile = std::optional<std::string>;

Input unwrapped(const PyInput& input) {
  if (const auto* path = std::get_if<std::string>(&input)) return *path;
  return std::get<const PyModule*>(input)->module;
}

std::vector<Input> unwrapped(const PyInputs& inputs) {
  std::vector<Input> all;
  all.reserve(inputs.size());
  for (const PyInput& input : inputs) all.push_back(unwrapped(input));
  return all;
}

LoadOptions whole_files(const Request& request) { return {.host = request.options.host}; }

LoadOptions for_its_gpu(const Request& request) { return {.host = request.options.host, .gpu = request.gpu}; }

Inputs loaded(const PyInputs& inputs, const Request& request, LoadOptions (*options)(const Request&)) {
  return load_inputs(unwrapped(inputs), options(request), request.options.compile);
}

Findings accepted(Findings findings, const AcceptFile& accept, std::string_view command) {
  if (accept) apply_accept_file(*accept, findings, command);
  return findings;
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
                  Strings python_paths, std::string build, bool cache) {
  const Arch gpu = arch ? Arch::parse(*arch) : Arch{};
  CompileOptions compile{compiler_named(compiler),
                         std::move(include),
                         std::move(define),
                         std::move(standard),
                         gpu,
                         std::move(instantiate),
                         std::move(flags),
                         std::move(python_paths),
                         {},
                         std::move(build),
                         cache};
  new (request)
      Request{std::move(kernel), std::move(proto), std::move(sources), {std::move(compile), host_named(host)}, gpu};
}

Findings check_request(const PyInputs& inputs, Request request, Strings callers, nb::handle grid, nb::handle block,
                       nb::handle cluster, std::optional<std::uint32_t> shared, bool cooperative,
                       const AcceptFile& accept) {
  request.callers = std::move(callers);
  const auto extent = [](nb::handle value) { return value.is_none() ? std::nullopt : std::optional(to_extent(value)); };
  std::optional<LaunchShape> launch =
      LaunchShape{extent(grid), extent(block), shared.value_or(0), extent(cluster), cooperative};
  if (!launch->grid && !launch->block && !launch->cluster && !shared && !cooperative) launch.reset();
  return without_gil([&] {
    return accepted(check(loaded(inputs, request, load_options_for), request, launch).findings, accept, "check");
  });
}

Findings lint_inputs(const PyInputs& inputs, const Request& request, const std::optional<std::string>& gpus,
                     const std::optional<std::string>& cuda, const std::optional<std::string>& driver, bool link,
                     bool no_jit, bool assemble, const AcceptFile& accept) {
  if (cuda && driver) throw Error(ErrorCode::usage, "cuda and driver say the same thing; give one");
  LintOptions options{
      .link = link, .no_jit = no_jit, .assemble = assemble, .python_paths = request.options.compile.python_paths};
  if (gpus) options.gpus = parse_gpus(*gpus);
  if (cuda) options.cuda = parse_cuda_release(*cuda);
  if (driver) options.cuda = cuda_of_driver(*driver);
  return without_gil([&] { return accepted(lint(loaded(inputs, request, whole_files), options), accept, "lint"); });
}

Findings write_snapshot(const PyInputs& inputs, const Request& request, const std::string& lock, bool force) {
  return without_gil([&] {
    Snapshot result = snapshot(loaded(inputs, request, whole_files), lock, request);
    result.contract.write(lock, force);
    return std::move(result.gaps);
  });
}

std::string bindings_text(const PyInputs& inputs, const Request& request, std::string_view language,
                          const std::string& match, const std::string& package) {
  const auto* found = std::ranges::find(language_names, language);
  if (found == language_names.end())
    throw Error(ErrorCode::usage,
                fmt::format("lang is one of {}, not {}", joined(language_names, ", "), backquoted(language)));
  return without_gil([&] {
    return bindings(loaded(inputs, request, load_options_for), request,
                    {static_cast<Language>(found - language_names.begin()), match, package})
        .text;
  });
}

std::pair<Findings, Findings> diff_inputs(const PyInput& old, const PyInputs& next, const Request& request,
                                          const AcceptFile& accept) {
  return without_gil([&] {
    DiffReport report = diff(unwrapped(old), unwrapped(next), request, whole_files(request));
    return std::pair(accepted(std::move(report.findings), accept, "diff"), std::move(report.blind_spots));
  });
}

// Source that is loaded is there to be launched.
CompileOptions for_launch(const Request& request) {
  CompileOptions options = request.options.compile;
  if (!options.arch) options.launch_gpu = driver::likely_gpu();
  return options;
}

std::string_view view_of(const nb::bytes& data) { return {data.c_str(), data.size()}; }

PyModule from_triton(const nb::bytes& code, const nb::bytes& cubin, std::string_view metadata, const Strings& types,
                     const Strings& names, const std::vector<std::uint32_t>& divisors) {
  // The names are Python's, and may be C's keywords.
  Prototype prototype = Prototype::parse(joined(types, ", "));
  for (std::size_t i = 0; i < prototype.params.size(); ++i) prototype.params[i].name = names.at(i);
  return PyModule(Module::from_triton(view_of(code), view_of(cubin), metadata, prototype, divisors));
}

nb::tuple contents_of(const PyModule& from) {
  const std::string_view bytes = from.module.bytes().view;
  const std::span<const Image> images = from.module.images();
  const bool has_metadata = !images.empty() && images.front().triton;
  return nb::make_tuple(nb::bytes(bytes.data(), bytes.size()), has_metadata ? images.front().triton->json : "");
}

}  // namespace

void bind_commands(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Request>(module, "Request", nb::is_final())
      .def("__init__", make_request, "kernel"_a, "proto"_a.none(), "sources"_a, "arch"_a.none(), "compiler"_a,
           "instantiate"_a, "include"_a, "define"_a, "std"_a, "flags"_a, "host"_a, "python_paths"_a, "build"_a,
           "cache"_a);
  module.def("parse", [](const nb::bytes& data, const std::string& name, const Request& request) {
    const std::string_view bytes = view_of(data);
    return PyModule(without_gil([&] { return Module::parse(bytes, name, for_its_gpu(request)); }));
  });
  module.def("is_cuda_source", is_cuda_source);
  module.def("load_inputs", [](const std::string& path, const Request& request, bool is_source) {
    const std::vector<Module> modules = without_gil([&] {
      return load_inputs(Strings{path}, for_its_gpu(request), is_source ? for_launch(request) : request.options.compile)
          .modules;
    });
    return std::vector<PyModule>(modules.begin(), modules.end());
  });
  module.def("compile", [](std::string_view source, const Request& request, bool may_launch) {
    const CompileOptions options = may_launch ? for_launch(request) : request.options.compile;
    // load_text applies the host, but would take source with no kernel for PTX, so that is compiled directly.
    return PyModule(without_gil([&] {
      return is_cuda_source(source) ? load_text(source, options, whole_files(request))
                                    : compile(source, options).module;
    }));
  });
  module.def("from_triton", from_triton);
  module.def("detached", [](const PyModule& from) { return PyModule(from.module); });
  module.def("contents", contents_of);
  module.def("resolve", [](const PyModule& from, const Request& request, const nb::tuple& step) {
    PyKernel kernel(from, without_gil([&] { return resolve(from.module, request); }));
    kernel.steps.push_back(step);
    return kernel;
  });
  module.def("check", check_request, "inputs"_a, "request"_a, "callers"_a, "grid"_a.none(), "block"_a.none(),
             "cluster"_a.none(), "shared"_a.none(), "cooperative"_a, "accept"_a.none());
  module.def("lint", lint_inputs, "inputs"_a, "request"_a, "gpus"_a.none(), "cuda"_a.none(), "driver"_a.none(),
             "link"_a, "no_jit"_a, "assemble"_a, "accept"_a.none());
  module.def("oldest_gpu", [](std::string_view gpus) { return to_string(parse_gpus(gpus).front()); });
  module.def("bindings", bindings_text);
  module.def("snapshot", write_snapshot);
  module.def("diff", diff_inputs, "old"_a, "new"_a, "request"_a, "accept"_a.none());
}

}  // namespace ptxsig::python
