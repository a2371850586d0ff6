#pragma once

// All that is particular to a compiler.

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) <= 201703L
#error "ptxsig's C++ headers need C++20: compile with -std=c++20, or use ptxsig.h"
#endif

// PTXSIG_API marks the public API. Everything else is hidden from a shared library's users.
#if defined(__GNUC__)
#define PTXSIG_API __attribute__((visibility("default")))
#define PTXSIG_ALWAYS_INLINE [[gnu::always_inline]]
#define PTXSIG_FUNCTION_SIGNATURE __PRETTY_FUNCTION__
#else
#define PTXSIG_API
#define PTXSIG_ALWAYS_INLINE
#define PTXSIG_FUNCTION_SIGNATURE __FUNCSIG__
#endif

// PTXSIG_LIFETIMEBOUND marks a method whose result points into its object, and clang warns where that result outlives a
// temporary. Other compilers cannot tell, so PTXSIG_ON_TEMPORARY makes them warn of every such call on a temporary.
#if __has_cpp_attribute(clang::lifetimebound)
#define PTXSIG_LIFETIMEBOUND [[clang::lifetimebound]]
#define PTXSIG_ON_TEMPORARY
#else
#define PTXSIG_LIFETIMEBOUND
#define PTXSIG_ON_TEMPORARY \
  [[deprecated("ptxsig: the result points into a temporary and would dangle; keep the arguments in a variable")]]
#endif
