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

// What one call fills.
struct Call {
  Arguments arguments;
  driver::Producers producers{};
  std::vector<nb::object> keep_alive{};  // DLPack capsules, whose memory may go with them.
  std::optional<CUstream_st*> stream{};  // The one that the caller asked for.
  bool is_launch = false;
  bool has_cupy_stream = false;

  [[nodiscard]] CUstream_st* launch_stream() const {
    return stream.value_or(producers.streams.empty() ? nullptr : producers.streams.front());
  }
};

struct PyKernel {
  PyKernel(driver::ModuleCache loaded, const Kernel& described)
      : module(std::move(loaded)), kernel(described), guest(module, described) {}
  PyKernel(const PyKernel& other) : module(other.module), kernel(other.kernel), guest(other.guest) {}
  PyKernel& operator=(const PyKernel&) = delete;
  ~PyKernel() = default;

  driver::ModuleCache module;
  Kernel kernel;
  driver::GuestKernel guest;
  // A call takes it for as long as it runs, so that one on another thread makes its own.
  std::unique_ptr<Call> idle_call;
};

struct PyModule {
  explicit PyModule(const Module& loaded) : module(loaded), cache(loaded) {}

  Module module;
  driver::ModuleCache cache;
  std::unordered_map<std::string, nb::object> found;
};

void bind_model(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_module(nb::module_& module);
void bind_commands(nb::module_& module);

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
