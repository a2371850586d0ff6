#pragma once

#include <string>
#include <vector>

#include "ptxsig/arguments.hpp"
#include "ptxsig/error.hpp"
#include "ptxsig/module.hpp"
#include "ptxsig/ptxsig.h"

// NOLINTBEGIN(readability-identifier-naming): C's names.
struct ptxsig_error {
  std::string message;
};

struct ptxsig_module {
  ptxsig::Module module;
};

struct ptxsig_kernel {
  ptxsig::Kernel kernel;
};

struct ptxsig_findings {
  ptxsig::Findings findings;
  std::vector<std::string> texts;
};

struct ptxsig_args {
  ptxsig::Arguments arguments;
};
// NOLINTEND(readability-identifier-naming)

namespace ptxsig::c {

// Call it only while handling an exception.
ptxsig_status report_exception(ptxsig_error** error) noexcept;

// No exception gets past this.
template <class Body>
ptxsig_status guarded(ptxsig_error** error, Body body) noexcept {
  try {
    body();
    if (error != nullptr) *error = nullptr;
    return PTXSIG_OK;
  } catch (...) {
    return report_exception(error);
  }
}

[[noreturn]] void refuse_null();

template <class T>
T* given(T* pointer) {
  if (pointer == nullptr) refuse_null();
  return pointer;
}

// Stores a new handle, or null where `make` throws.
template <class Handle, class Make>
ptxsig_status created(Handle** handle, ptxsig_error** error, Make make) noexcept {
  return guarded(error, [&] {
    *given(handle) = nullptr;
    *handle = new Handle{make()};  // NOLINT(bugprone-unhandled-exception-at-new): `guarded` handles it.
  });
}

template <class Range>
const auto& element_at(const Range& range, std::size_t index) {
  if (index >= range.size()) {
    throw Error(ErrorCode::usage,
                "there is no index " + std::to_string(index) + " among " + std::to_string(range.size()));
  }
  return range[index];
}

}  // namespace ptxsig::c
