#include "launch_options.hpp"

#include <fmt/core.h>

#include <array>

#include "protocol.hpp"
#include "ptxsig/text.hpp"

namespace ptxsig::python {

std::uint32_t to_dimension(nb::handle value) {
  int overflow = 0;
  const long long number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  if (number >= 0 && number <= std::numeric_limits<std::uint32_t>::max()) return static_cast<std::uint32_t>(number);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  throw Error(ErrorCode::value, fmt::format("{} is out of range for a launch", nb::repr(value).c_str()));
}

Dim3 to_extent(nb::handle value) {
  if (!PyTuple_Check(value.ptr()) && !PyList_Check(value.ptr())) return to_dimension(value);
  std::array<std::uint32_t, 3> sizes{1, 1, 1};
  const std::size_t count = nb::len(value);
  if (count == 0 || count > sizes.size())
    throw Error(ErrorCode::value, "a grid, block or cluster has one to three dimensions");
  for (std::size_t i = 0; i < count; ++i) sizes[i] = to_dimension(value[i]);
  return {sizes[0], sizes[1], sizes[2]};
}

CUstream_st* to_stream(nb::handle value) {
  // CuPy's and PyTorch's own attributes cost less than the protocol's method.
  static const std::array attributes{interned("ptr"), interned("cuda_stream")};
  nb::object handle = PyLong_Check(value.ptr()) ? nb::borrow(value) : nb::object();
  const bool is_stream = handle.is_valid() || protocol_of(value).is_stream;
  for (const nb::handle attribute : attributes) {
    if (is_stream && !handle.is_valid() && nb::hasattr(value, attribute)) handle = nb::getattr(value, attribute);
  }
  if (!handle.is_valid() && nb::hasattr(value, "__cuda_stream__")) handle = value.attr("__cuda_stream__")()[1];
  if (!handle.is_valid())
    handle = is_stream ? nb::getattr(value, "handle", value) : nb::getattr(value, "cuda_stream", nb::ellipsis());
  if (!PyLong_Check(handle.ptr()) && nb::hasattr(handle, "value")) handle = handle.attr("value");
  if (!PyLong_Check(handle.ptr()) && !nb::hasattr(handle, "getPtr")) {
    if (handle.is_none()) return nullptr;
    throw Error(ErrorCode::mismatch,
                fmt::format("a Python {} is not a CUDA stream", backquoted(nb::inst_name(value).c_str())));
  }
  return static_cast<CUstream_st*>(PyLong_AsVoidPtr(nb::int_(handle).ptr()));
}

Dim3 own_block(const Kernel& kernel) {
  const TritonMetadata* metadata = kernel.definitions().front().image->triton.get();
  if (metadata != nullptr && metadata->blocks_per_program != 1) {
    throw Error(ErrorCode::value,
                fmt::format("{} runs {} blocks for each of Triton's programs; give the block, and the grid in blocks",
                            backquoted(kernel.name()), metadata->blocks_per_program));
  }
  if (metadata != nullptr) return metadata->threads;
  if (const std::optional<Dim3>& required = kernel.signature().bounds.required_threads) return *required;
  throw Error(ErrorCode::value,
              fmt::format("{} does not fix its block, so the launch must give one", backquoted(kernel.name())));
}

}  // namespace ptxsig::python
