#include "support/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "ptxsig/error.hpp"
#include "support/log.hpp"

namespace ptxsig {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates, const std::string& what,
                             const std::string& advice) {
  std::string reason = "not found";
  for (const std::string& candidate : candidates) {
    handle_ = ::dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      log_step("loaded {}", path());
      return;
    }
    reason = ::dlerror();
  }
  throw Error(ErrorCode::unavailable, fmt::format("cannot load {} ({})\n  help: {}", what, printable(reason), advice));
}

bool SharedLibrary::is_loaded(const std::string& name) {
  return ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

std::string SharedLibrary::path() const {
  link_map* map = nullptr;
  return ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

void* SharedLibrary::find(const char* name, bool required) const {
  void* function = ::dlsym(handle_, name);
  if (function == nullptr && required) {
    throw Error(ErrorCode::unavailable, fmt::format("the library is too old: it has no {}", name), {path()});
  }
  return function;
}

}  // namespace ptxsig
