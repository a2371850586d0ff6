#include <fmt/core.h>
#include <nanobind/stl/vector.h>

#include "handles.hpp"
#include "ptxsig/text.hpp"

// The extension's entry point, and how errors and text reach Python.
namespace ptxsig::python {
namespace {

const char* exception_name(ErrorCode code) {
  switch (code) {
    case ErrorCode::io:
      return "FileError";
    case ErrorCode::unknown_layout:
    case ErrorCode::unknown_type:
      return "UnknownError";
    case ErrorCode::kernel_missing:
    case ErrorCode::kernel_ambiguous:
      return "KernelLookupError";
    case ErrorCode::mismatch:
      return "MismatchError";
    case ErrorCode::value:
      return "ArgumentError";
    case ErrorCode::unavailable:
      return "UnavailableError";
    case ErrorCode::compile:
      return "CompileError";
    case ErrorCode::driver:
      return "DriverError";
    default:
      return "InputError";
  }
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    set_python_error(error);
  }
}

}  // namespace

const char* keywords_for(Setting setting) {
  switch (setting) {
      // clang-format off
    case Setting::none: return "";
    case Setting::kernel: return " (kernel=)";
    case Setting::gpu: return " (arch=, or Kernel.on)";
    case Setting::prototype_or_source: return " (proto=, source=)";
    case Setting::source: return " (source=)";
    case Setting::instantiate: return " (instantiate=)";
    case Setting::compiler: return " (compiler=)";
    case Setting::include_folder: return " (include=)";
    case Setting::cluster: return " (cluster=)";
    case Setting::shared: return " (shared=)";
    case Setting::cooperative: return " (cooperative=True)";
    case Setting::link: return " (link=True)";
    case Setting::driver: return " (driver=)";
    case Setting::cuda: return " (cuda=)";
    case Setting::force: return " (force=True)";
      // clang-format on
  }
  return "";
}

void set_python_error(const Error& error) {
  try {
    const nb::object type = package_function("_errors", exception_name(error.code()));
    const nb::object exception = type(to_str(error.what() + std::string(keywords_for(error.setting()))));
    if (!error.findings().empty())
      exception.attr("findings") = nb::tuple(nb::cast(error.findings(), nb::rv_policy::copy));
    PyErr_SetObject(type.ptr(), exception.ptr());
  } catch (nb::python_error& other) {
    other.restore();
  }
}

nb::object package_function(const char* module, const char* name) {
  return nb::module_::import_(fmt::format("ptxsig.{}", module).c_str()).attr(name);
}

nb::str to_str(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.empty() ? "" : text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::object str_or_none(std::string_view text) { return text.empty() ? nb::none() : nb::object(to_str(text)); }

Host host_named(std::string_view name) {
  for (const Host host : {Host::linux_gnu, Host::windows, Host::linux_aarch64}) {
    if (to_string(host) == name) return host;
  }
  throw Error(ErrorCode::usage, "host is 'linux', 'linux-aarch64' or 'windows', not " + backquoted(name));
}

}  // namespace ptxsig::python

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace ptxsig::python;
  // Classes of arrays are remembered for good, and with them the globals of their modules.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("__version__") = PTXSIG_VERSION;
  bind_model(module);
  bind_kernel(module);
  bind_module(module);
  bind_commands(module);
}
