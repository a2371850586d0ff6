#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string>
#include <unordered_map>

#include "ptxsig/driver.hpp"
#include "ptxsig/error.hpp"

// The C++ objects behind Python's classes.
namespace ptxsig::python {

namespace nb = nanobind;

// What the arrays and addresses of one call bring with them.
struct Operands {
  driver::Producers producers{};
  std::vector<nb::object> keep_alive{};  // What nothing else keeps from being freed while the GPU uses it.
  std::optional<CUstream_st*> stream{};  // The one that the caller asked for.
  std::size_t index = 0;                 // Of the parameter that is being converted.
  bool is_launch = false;                // Or else the GPU is not going to use them yet.
  bool keeps_all = false;                // Also the arrays whose own streams keep them for a launch.
  bool has_cupy_stream = false;
  const void* exchange_with_stream = nullptr;  // The DLPack exchange API whose current stream was taken last.

  [[nodiscard]] CUstream_st* launch_stream() const {
    return stream.value_or(producers.streams.empty() ? nullptr : producers.streams.front());
  }

  // Keeps the vectors' memory.
  void reset(bool launches) {
    producers.streams.clear();
    producers.addresses.clear();
    producers.device.reset();
    producers.may_use_default_stream = producers.has_unknown_stream = has_cupy_stream = false;
    stream.reset();
    exchange_with_stream = nullptr;
    is_launch = launches;
  }
};

// What one call of a kernel fills.
struct Call {
  explicit Call(const Kernel& kernel) : arguments(kernel), signature(&arguments.kernel().signature()) {}

  Arguments arguments;
  const Signature* signature;
  Operands operands;
  std::vector<PyObject*> flat_arguments;
  mutable std::unordered_map<std::string_view, std::size_t> indexes;  // By name, from the first keyword on.
};

struct PyModule {
  explicit PyModule(const Module& loaded) : module(loaded), cache(loaded) {}

  Module module;
  driver::ModuleCache cache;
  nb::object origin =
      nb::none();  // Unpickles as this module. Its kernels share it, and so need no cycle of references.
  std::unordered_map<std::string, nb::object> found;
};

struct PyKernel {
  PyKernel(const PyModule& from, const Kernel& described)
      : module(from.cache), kernel(described), guest(module, described), origin(from.origin) {}
  // `step` says how to get from the one kernel to the other again.
  PyKernel(const PyKernel& from, const Kernel& described, const nb::tuple& step)
      : module(from.module), kernel(described), guest(module, described), origin(from.origin), steps(from.steps) {
    steps.push_back(step);
  }
  PyKernel(const PyKernel& other)
      : module(other.module), kernel(other.kernel), guest(other.guest), origin(other.origin), steps(other.steps) {}
  PyKernel& operator=(const PyKernel&) = delete;
  ~PyKernel() = default;

  driver::ModuleCache module;
  Kernel kernel;
  driver::GuestKernel guest;
  nb::object origin;
  std::vector<nb::tuple> steps;
  // A call takes it for as long as it runs, so that one on another thread makes its own.
  std::unique_ptr<Call> idle_call;
};

void bind_model(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_module(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_resources(nb::module_& module, nb::class_<PyKernel>& kernel);
void bind_variables(nb::class_<PyModule>& module);

// `pack`, `cupy_args` and `launch`, ended by an empty entry.
PyMethodDef* kernel_calls();

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

// A function of one of the package's private modules: "_interop", "dtype".
nb::object package_function(const char* module, const char* name);

// A name that lives as long as the interpreter, for attribute look-ups that make no string.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

// Raises the library's error as the Python exception for its code.
void set_python_error(const Error& error);

// What to put after a piece of advice: " (arch=)".
const char* keywords_for(Setting setting);

// Python text, whatever bytes a file put into it.
nb::str to_str(std::string_view text);

// None where it is empty.
nb::object str_or_none(std::string_view text);

Host host_named(std::string_view name);

}  // namespace ptxsig::python
