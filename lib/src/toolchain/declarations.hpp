#pragma once

#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "ptxsig/compile_options.hpp"
#include "ptxsig/prototype.hpp"

// What a source file declares.
namespace ptxsig {

// A kernel whose declaration is wanted.
struct WantedKernel {
  std::string_view name;
  std::string_view symbol;
  std::span<const Param> params;

  [[nodiscard]] bool is_template() const noexcept { return name.ends_with('>'); }
};

struct Declaration {
  Prototype prototype;
  NameRef name;
  std::string symbol;
  bool is_global = false;
  bool is_definition = false;  // Not of a template, which other files may instantiate too.
  bool is_required = false;    // A __global__ function that the file itself declares or defines.
};

struct VariableDeclaration {
  std::string name;  // With its namespaces.
  TypeRef type;
  Location location;
  bool is_definition = false;
};

struct Mention {
  std::string name;
  Location location;
};

struct Declarations {
  std::string path;
  std::vector<Declaration> functions;  // Those that are __global__, or have a wanted kernel's last identifier.
  std::vector<Mention> others;         // The rest, where the file does not define them.
  std::vector<VariableDeclaration> variables;
  std::vector<Mention> unknown_variables;  // Marked for the device, but in no module.
  TypeTable types;
};

// What is looked for in a source file.
struct Wanted {
  std::vector<WantedKernel> kernels;
  std::unordered_set<std::string> variables;  // By name.
  std::uint8_t pointer_size = 8;
};

// The device's has `__NVCC__`, and `__CUDA_ARCH__` for the options' architecture.
enum class View : std::uint8_t { device, host };

Declarations read_with_libclang(const std::string& path, const Wanted& wanted, const SourceOptions& options, View view);

}  // namespace ptxsig
