#include <fmt/core.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>

#include "arguments.hpp"
#include "arrays.hpp"
#include "launch_options.hpp"
#include "ptxsig/limits.hpp"
#include "ptxsig/text.hpp"

// The methods of Kernel that take its arguments.
namespace ptxsig::python {
namespace {

// The arguments of a vectorcall, which builds no tuple or dict.
struct CallArguments {
  std::span<PyObject* const> positional;
  PyObject* const* keyword_values;
  PyObject* keyword_names;

  [[nodiscard]] std::size_t keyword_count() const {
    return keyword_names != nullptr ? static_cast<std::size_t>(PyTuple_Size(keyword_names)) : 0;
  }

  [[nodiscard]] std::string_view keyword(std::size_t index) const {
    return nb::cast<std::string_view>(nb::handle(PyTuple_GetItem(keyword_names, static_cast<Py_ssize_t>(index))));
  }
};

// Takes the kernel's idle Call for a while.
class BusyCall {
 public:
  BusyCall(PyKernel& self, bool is_launch) : self_(self), call_(std::move(self.idle_call)) {
    if (!call_) {
      // Where the images disagree, only this launch's GPU settles the parameters.
      is_reusable_ = self.kernel.is_uniform();
      call_ = std::make_unique<Call>(is_launch && !is_reusable_ ? self.kernel.on(driver::current_gpu()) : self.kernel);
    }
    call_->arguments.clear();
    call_->operands.reset(is_launch);
  }
  BusyCall(const BusyCall&) = delete;
  BusyCall& operator=(const BusyCall&) = delete;

  ~BusyCall() {
    call_->operands.keep_alive.clear();
    if (is_reusable_) self_.idle_call = std::move(call_);
  }

  Call& operator*() const { return *call_; }
  Call* operator->() const { return call_.get(); }

 private:
  PyKernel& self_;
  std::unique_ptr<Call> call_;
  bool is_reusable_ = true;
};

// `cooperative`, `pdl` and `force` are likely names of a kernel's own parameters, which then come first.
bool is_for_launch(const Call& call, std::string_view keyword) {
  if (!call.operands.is_launch) return false;
  if (keyword == "stream" || keyword == "shared" || keyword == "cluster") return true;
  return (keyword == "cooperative" || keyword == "pdl" || keyword == "force") &&
         std::ranges::find(call.signature->params, keyword, &Param::name) == call.signature->params.end();
}

std::size_t index_of(const Call& call, std::string_view keyword) {
  const std::span<const Param> params = call.signature->params;
  if (call.indexes.empty()) {
    for (std::size_t i = 0; i < params.size(); ++i) call.indexes.emplace(params[i].name, i);
  }
  const auto found = keyword.empty() ? call.indexes.end() : call.indexes.find(keyword);
  return found != call.indexes.end() ? found->second : call.arguments.index_of(keyword);  // Which says what is wrong.
}

// Calls visit(index, value) for each of the kernel's arguments.
template <class Visit>
void for_each_argument(const Call& call, const CallArguments& given, Visit visit) {
  std::size_t count = given.positional.size();
  for (std::size_t i = 0; i < given.keyword_count(); ++i) {
    if (is_for_launch(call, given.keyword(i))) continue;
    if (index_of(call, given.keyword(i)) < given.positional.size()) {
      throw Error(ErrorCode::mismatch, fmt::format("{} got two values for {}", backquoted(call.signature->name),
                                                   backquoted(given.keyword(i))));
    }
    ++count;
  }
  if (count == 1 && call.arguments.size() > 1 && given.positional.size() == 1 && PyTuple_Check(given.positional[0]))
    throw Error(ErrorCode::mismatch, fmt::format("{} takes its arguments one by one; put a * before the tuple",
                                                 backquoted(call.signature->name)));
  if (count != call.arguments.size()) call.arguments.require_count(count);
  for (std::size_t i = 0; i < given.positional.size(); ++i) visit(i, given.positional[i]);
  for (std::size_t i = 0; count > given.positional.size() && i < given.keyword_count(); ++i) {
    if (!is_for_launch(call, given.keyword(i))) visit(index_of(call, given.keyword(i)), given.keyword_values[i]);
  }
}

// Whether they are the arguments that the author of a Numba kernel wrote, and not one for each slot.
bool are_numbas(const Call& call, const CallArguments& given) {
  if (call.signature->convention != Convention::numba || given.positional.size() != call.signature->arguments.size())
    return false;
  for (std::size_t i = 0; i < given.keyword_count(); ++i) {
    if (!is_for_launch(call, given.keyword(i))) return false;
  }
  return true;
}

// Triton makes a parameter of each item of a tuple.
void flatten(std::span<PyObject* const> values, std::vector<PyObject*>& items, std::size_t depth = 0) {
  for (PyObject* value : values) {
    if (PyTuple_Check(value) && depth < limits::nesting) {
      std::vector<PyObject*> parts;
      for (const nb::handle part : nb::borrow<nb::tuple>(value)) parts.push_back(part.ptr());
      flatten(parts, items, depth + 1);
    } else {
      items.push_back(value);
    }
  }
}

// Leaves in `given` what went into the slots.
void fill(Call& call, CallArguments& given) {
  if (call.signature->convention == Convention::triton) {
    call.flat_arguments.clear();
    flatten(given.positional, call.flat_arguments);
    given.positional = call.flat_arguments;
  }
  if (are_numbas(call, given)) {
    for (std::size_t i = 0; i < given.positional.size(); ++i)
      set_argument(call, call.signature->arguments[i], given.positional[i]);
    return;
  }
  for_each_argument(call, given, [&](std::size_t index, PyObject* value) { set_argument(call, index, value); });
}

nb::bytes to_bytes(std::span<const std::byte> bytes) { return nb::bytes(bytes.data(), bytes.size()); }

nb::object pack(nb::handle self, CallArguments given) {
  const BusyCall call(*nb::inst_ptr<PyKernel>(self), false);
  fill(*call, given);
  return to_bytes(call->arguments.bytes());
}

nb::object cupy_args(nb::handle self, CallArguments given) {
  const BusyCall call(*nb::inst_ptr<PyKernel>(self), false);
  fill(*call, given);
  std::vector<nb::object> originals(call->arguments.size(), nb::none());
  if (!are_numbas(*call, given))
    for_each_argument(*call, given, [&](std::size_t index, PyObject* value) { originals[index] = nb::borrow(value); });
  nb::list pairs;
  for (std::size_t i = 0; i < originals.size(); ++i)
    pairs.append(nb::make_tuple(originals[i], to_bytes(call->arguments.bytes(i))));
  return package_function("_interop", "cupy_args")(self, pairs);
}

nb::object launch(nb::handle self, CallArguments given) {
  if (given.positional.size() < 2)
    throw Error(ErrorCode::mismatch, "launch() takes a grid and a block, then the kernel's arguments");
  PyKernel& kernel = *nb::inst_ptr<PyKernel>(self);
  const BusyCall call(kernel, true);
  LaunchConfig config{to_extent(given.positional[0]),
                      given.positional[1] == Py_None ? own_block(kernel.kernel) : to_extent(given.positional[1])};
  for (std::size_t i = 0; i < given.keyword_count(); ++i) {
    const std::string_view keyword = given.keyword(i);
    const nb::handle value = given.keyword_values[i];
    if (keyword == "shared_mem" && std::ranges::count(call->signature->params, keyword, &Param::name) == 0)
      throw Error(ErrorCode::mismatch, "launch() calls that `shared`");
    if (!is_for_launch(*call, keyword)) continue;
    if (keyword == "cooperative") config.cooperative = static_cast<bool>(nb::bool_(value));
    if (keyword == "force") config.force = static_cast<bool>(nb::bool_(value));
    if (keyword == "pdl") config.pdl = static_cast<bool>(nb::bool_(value));
    if (keyword == "stream" && !value.is_none()) call->operands.stream = to_stream(value);
    if (keyword == "cluster" && !value.is_none()) config.cluster = to_extent(value);
    if (keyword == "shared") config.shared = to_dimension(value);
  }
  given.positional = given.positional.subspan(2);
  fill(*call, given);
  config.stream = call->operands.launch_stream();
  // A launch waits where the queue is full, and a stream's callback may need the GIL to empty it.
  without_gil([&] { kernel.guest.launch(config, call->arguments, call->operands.producers); });
  hold_until_done(call->operands, config.stream);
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

PyMethodDef* kernel_calls() {
  static std::array methods{
      method<pack>("pack",
                   "pack($self, /, *args, **kwargs)\n--\n\nThe argument buffer, with each value converted to its "
                   "parameter's type."),
      method<cupy_args>(
          "cupy_args",
          "cupy_args($self, /, *args, **kwargs)\n--\n\nThe arguments, checked and converted, for a CuPy RawKernel."),
      method<launch>("launch",
                     "launch($self, grid, block, /, *args, shared=0, stream=None, cluster=None, cooperative=False, "
                     "pdl=False, force=False, **kwargs)\n--\n\n"
                     "Check the arguments and launch, by default on the current stream of the arrays' framework."),
      PyMethodDef{}};
  return methods.data();
}

}  // namespace ptxsig::python
