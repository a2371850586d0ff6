#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ptxsig/compile_options.hpp"
#include "ptxsig/error.hpp"
#include "toolchain/declarations.hpp"
#include "toolchain/libclang/libclang.hpp"

namespace ptxsig {

// `cuda` is C++ with what nvcc declares unasked.
enum class Dialect : std::uint8_t { cuda, cxx, c };

struct SourceFile {
  std::string path;
  std::string text;
  Dialect dialect = Dialect::cuda;
  std::uint8_t pointer_size = 8;
  View view = View::device;
};

// A source file as libclang reads it, without function bodies.
class TranslationUnit {
 public:
  // `probes` are declarations to add at the end. Errors in them are not the file's.
  TranslationUnit(const SourceFile& file, const std::string& probes, const SourceOptions& options);

  [[nodiscard]] CXCursor cursor() const { return libclang().getTranslationUnitCursor(unit_.get()); }

  // The file's first errors. Those inside system headers count only where a header is missing: read as plain C++,
  // CUDA's own have some that no signature depends on.
  [[nodiscard]] std::optional<Error> error() const;

 private:
  const SourceFile& file_;
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
};

Location location_of(CXSourceLocation location);

}  // namespace ptxsig
