#pragma once

#include <span>

#include "formats/debug_info.hpp"
#include "ptxsig/prototype.hpp"
#include "toolchain/compilers.hpp"

// A source's types, from the compiler itself: the debug information of a `-G` build.
namespace ptxsig {

struct TypedBuild {
  Image image;  // Its `debug` has the types.
  TypeTable named_types;

  [[nodiscard]] const DebugInfo& info() const { return image.debug->info(image); }

  // The same under the symbols of another build of that source.
  [[nodiscard]] std::shared_ptr<const DebugSource> debug_for(const Image& other) const;
};

// With the macro by which that host's compiler would say that `char` is unsigned, which `build_types` follows too.
CompileOptions for_host(CompileOptions options, Host host);
Host host_of(const CompileOptions& options);

// `type_names` are looked up at the end of the source. Throws where it does not compile.
TypedBuild build_types(CompileJob job, const CompileOptions& options, std::span<const std::string> type_names = {});

// The same for two builds of one source, though a symbol may hold a hash of the build.
std::string key_in_any_build(std::string_view symbol);

}  // namespace ptxsig
