#pragma once

#include <string>
#include <vector>

namespace ptxsig {

// A library that is loaded on first use and stays loaded.
class SharedLibrary {
 public:
  // Loads the first candidate that works. `advice` says what to install where none does.
  SharedLibrary(const std::vector<std::string>& candidates, const std::string& what, const std::string& advice);

  [[nodiscard]] static bool is_loaded(const std::string& name);

  // The file that the loader chose.
  [[nodiscard]] std::string path() const;

  template <class Function>
  void require(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(find(name, true));
  }

  // Leaves `function` null where the library is too old to have it.
  template <class Function>
  void request(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(find(name, false));
  }

 private:
  [[nodiscard]] void* find(const char* name, bool required) const;

  void* handle_ = nullptr;
};

}  // namespace ptxsig
