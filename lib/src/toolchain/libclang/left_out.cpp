#include "ptxsig/error.hpp"
#include "toolchain/declarations.hpp"

// Built in place of the rest of this folder where libclang's headers are missing.
namespace ptxsig {

Declarations read_with_libclang(const std::string& path, const Wanted& /*wanted*/, const SourceOptions& /*options*/,
                                View /*view*/) {
  throw Error(ErrorCode::unavailable,
              "this ptxsig was built without libclang, which reads headers\n  help: give a .cu file, or build it again "
              "with libclang's headers installed",
              {path});
}

}  // namespace ptxsig
