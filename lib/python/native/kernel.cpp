#include <fmt/core.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>

#include "convert.hpp"
#include "ptxsig/text.hpp"

// The class Kernel, and the calls that pack and launch.
namespace ptxsig::python {
namespace {

// The arguments of a vectorcall, which builds no tuple or dict.
struct CallArguments {
  std::span<PyObject* const> positional;
  PyObject* const* keyword_values;
  PyObject* keyword_names;

  [[nodiscard]] std::size_t keyword_count() const {
    return keyword_names != nullptr ? static_cast<std::size_t>(PyTuple_GET_SIZE(keyword_names)) : 0;
  }

  [[nodiscard]] std::string_view keyword(std::size_t index) const {
    return nb::cast<std::string_view>(nb::handle(PyTuple_GET_ITEM(keyword_names, static_cast<Py_ssize_t>(index))));
  }
};

bool is_launch_option(std::string_view keyword) {
  return keyword == "stream" || keyword == "shared" || keyword == "cluster";
}

// Takes the kernel's idle Call for a while.
class BusyCall {
 public:
  BusyCall(PyKernel& self, bool is_launch) : self_(self), call_(std::move(self.idle_call)) {
    // Where the images disagree, only the GPU settles the parameters.
    if (!call_)
      call_ = std::make_unique<Call>(Call{
          Arguments(is_launch && !self.kernel.is_uniform() ? self.kernel.on(driver::current_gpu()) : self.kernel)});
    call_->arguments.clear();
    call_->producers.streams.clear();
    call_->producers.device.reset();
    call_->stream.reset();
    call_->is_launch = is_launch;
    call_->has_cupy_stream = false;
  }
  BusyCall(const BusyCall&) = delete;
  BusyCall& operator=(const BusyCall&) = delete;

  ~BusyCall() {
    call_->keep_alive.clear();
    self_.idle_call = std::move(call_);
  }

  Call& operator*() const { return *call_; }
  Call* operator->() const { return call_.get(); }

 private:
  PyKernel& self_;
  std::unique_ptr<Call> call_;
};

// Calls visit(index, value) for each of the kernel's arguments.
template <class Visit>
void for_each_argument(const Call& call, const CallArguments& given, Visit visit) {
  std::size_t count = given.positional.size();
  for (std::size_t i = 0; i < given.keyword_count(); ++i) {
    if (call.is_launch && is_launch_option(given.keyword(i))) continue;
    if (call.arguments.index_of(given.keyword(i)) < given.positional.size()) {
      throw Error(ErrorCode::mismatch,
                  fmt::format("{} got two values for {}", backquoted(call.arguments.kernel().name()),
                              backquoted(given.keyword(i))));
    }
    ++count;
  }
  if (count != call.arguments.size()) call.arguments.require_count(count);
  for (std::size_t i = 0; i < given.positional.size(); ++i) visit(i, given.positional[i]);
  for (std::size_t i = 0; count > given.positional.size() && i < given.keyword_count(); ++i) {
    if (!call.is_launch || !is_launch_option(given.keyword(i)))
      visit(call.arguments.index_of(given.keyword(i)), given.keyword_values[i]);
  }
}

void fill(Call& call, const CallArguments& given) {
  for_each_argument(call, given, [&](std::size_t index, PyObject* value) { set_argument(call, index, value); });
}

Prototype parsed(std::string_view text, std::optional<std::string_view> host) {
  return Prototype::parse(text, host ? std::optional(host_named(*host)) : std::nullopt);
}

nb::bytes to_bytes(std::span<const std::byte> bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::object interop(const char* function) { return nb::module_::import_("ptxsig._interop").attr(function); }

nb::object pack(nb::handle self, CallArguments given) {
  const BusyCall call(*nb::inst_ptr<PyKernel>(self), false);
  fill(*call, given);
  return to_bytes(call->arguments.bytes());
}

nb::object cupy_args(nb::handle self, CallArguments given) {
  const BusyCall call(*nb::inst_ptr<PyKernel>(self), false);
  fill(*call, given);
  std::vector<nb::object> pairs(call->arguments.size());
  for_each_argument(*call, given, [&](std::size_t index, PyObject* value) {
    pairs[index] = nb::make_tuple(nb::handle(value), to_bytes(call->arguments.bytes(index)));
  });
  return interop("cupy_args")(self, pairs);
}

nb::object launch(nb::handle self, CallArguments given) {
  if (given.positional.size() < 2)
    throw Error(ErrorCode::mismatch, "launch() takes a grid and a block, then the kernel's arguments");
  PyKernel& kernel = *nb::inst_ptr<PyKernel>(self);
  const BusyCall call(kernel, true);
  LaunchConfig config{to_extent(given.positional[0]), to_extent(given.positional[1])};
  for (std::size_t i = 0; i < given.keyword_count(); ++i) {
    const std::string_view keyword = given.keyword(i);
    const nb::handle value = given.keyword_values[i];
    if (keyword == "stream" && !value.is_none()) call->stream = to_stream(value);
    if (keyword == "cluster" && !value.is_none()) config.cluster = to_extent(value);
    if (keyword == "shared") config.shared = to_dimension(value);
  }
  given.positional = given.positional.subspan(2);
  fill(*call, given);
  config.stream = call->launch_stream();
  {
    // A launch waits where the queue is full, and a stream's callback may need the GIL to empty it.
    const nb::gil_scoped_release released;
    kernel.guest.launch(config, call->arguments, call->producers);
  }
  return nb::none();
}

template <nb::object (*Method)(nb::handle, CallArguments)>
PyObject* vectorcall(PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keyword_names) noexcept {
  try {
    if (!nb::inst_ready(self)) throw Error(ErrorCode::usage, "a Kernel comes from a Module");
    return Method(self, {{values, static_cast<std::size_t>(count)}, values + count, keyword_names}).release().ptr();
  } catch (const Error& error) {
    set_python_error(error);
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_Format(PyExc_TypeError, "an argument does not follow its protocol: %s", error.what());
  }
  return nullptr;
}

template <nb::object (*Method)(nb::handle, CallArguments)>
PyMethodDef method(const char* name, const char* doc) noexcept {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(vectorcall<Method>)),
          METH_FASTCALL | METH_KEYWORDS, doc};
}

}  // namespace

void bind_kernel(nb::module_& module) {
  using namespace nb::literals;
  static std::array methods{
      method<pack>("pack",
                   "pack($self, /, *args, **kwargs)\n--\n\nThe argument buffer, with each value converted to its "
                   "parameter's type."),
      method<cupy_args>(
          "cupy_args",
          "cupy_args($self, /, *args, **kwargs)\n--\n\nThe arguments, checked and converted, for a CuPy RawKernel."),
      method<launch>("launch",
                     "launch($self, grid, block, /, *args, shared=0, stream=None, cluster=None, **kwargs)\n--\n\n"
                     "Check the arguments and launch, by default on the current stream of the arrays' framework."),
      PyMethodDef{}};
  static std::array slots{PyType_Slot{Py_tp_methods, methods.data()}, PyType_Slot{}};

  nb::class_<PyKernel>(module, "Kernel", nb::is_final(), nb::type_slots(slots.data()), "One kernel of a module.")
      .def_prop_ro("name", [](const PyKernel& self) { return to_str(self.kernel.name()); })
      .def_prop_ro("symbol", [](const PyKernel& self) { return to_str(self.kernel.symbol()); })
      .def_prop_ro("unit", [](const PyKernel& self) { return str_or_none(self.kernel.unit()); })
      .def_prop_ro("params",
                   [](const PyKernel& self) -> const std::vector<Param>& { return self.kernel.signature().params; })
      .def_prop_ro("size", [](const PyKernel& self) { return self.kernel.signature().size; })
      .def_prop_ro("architectures", [](const PyKernel& self) { return self.kernel.architectures(); })
      .def_prop_ro(
          "dtype", [](nb::handle self) { return interop("dtype")(self); },
          "The argument buffer as a NumPy structured type.")
      .def_prop_ro(
          "struct_format", [](nb::handle self) { return interop("struct_format")(self); },
          "The format string for PyCUDA's prepare().")
      .def(
          "on",
          [](const PyKernel& self, std::string_view arch) {
            return PyKernel(self.module, self.kernel.on(Arch::parse(arch)));
          },
          "arch"_a, "The kernel as it is laid out on a GPU such as 'sm_90'.")
      .def(
          "with_prototype",
          [](const PyKernel& self, std::string_view proto, std::optional<std::string_view> host) {
            return PyKernel(self.module, self.kernel.with(parsed(proto, host)));
          },
          "proto"_a, "host"_a = nb::none(), "The kernel with the names and types that a prototype adds.")
      .def(
          "check",
          [](const PyKernel& self, std::string_view proto, std::optional<std::string_view> host) {
            return self.kernel.check(parsed(proto, host));
          },
          "proto"_a, "host"_a = nb::none(), "Every way in which a prototype fails to fit.")
      .def("__repr__", [](const PyKernel& self) {
        return to_str(fmt::format("<Kernel {}>", printable(elided(to_string(self.kernel.signature()), 400))));
      });
}

}  // namespace ptxsig::python
