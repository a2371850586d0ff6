#pragma once

#include <functional>
#include <set>

#include "ptxsig/module.hpp"
#include "toolchain/declarations.hpp"

// Which source files there are, and what each declares.
namespace ptxsig {

// The images that something holds for. Empty stands for all.
struct ImageScope {
  std::set<const Image*> images;

  [[nodiscard]] bool has(const Image* image) const { return images.empty() || images.contains(image); }
};

struct ListedSource {
  std::string path;
  CompileOptions options;
  bool is_cuda = false;
  bool is_named = true;  // By the user. A build also lists files that went into other modules.
  ImageScope scope{};
  std::string output{};  // The object that holds its images, where the build names one.
};

// The paths, and the files of the options' build that may have gone into the modules.
std::vector<ListedSource> list_sources(std::span<const std::string> paths, std::span<const Module> modules,
                                       const CompileOptions& options);

// A source file, for one architecture where it looks at that.
struct Reading : Declarations {
  ImageScope scope{};

  View view = View::device;

  // The kernel of that symbol as a build of the file has it, or null. Empty unless a compiler read the file.
  std::function<const Kernel*(std::string_view symbol)> compiled{};
};

struct Readings {
  std::vector<Reading> files;
  Findings notes;  // Where a file was not read as it should be.
};

// CUDA source goes to the compiler. libclang reads headers, and whatever the compiler cannot.
Readings read_listed(std::span<const ListedSource> sources, std::span<const Module> modules,
                     std::span<const Kernel> kernels, const SourceOptions& options);

// As a declaration has it.
std::string variable_name(const Variable& variable);

}  // namespace ptxsig
