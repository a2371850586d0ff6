#pragma once

#include "formats/params_cache.hpp"
#include "formats/table.hpp"
#include "ptxsig/kernel.hpp"

namespace ptxsig::command {

// Writes kernels as `inspect` shows them, one after another in the same memory.
class KernelPrinter {
 public:
  // A width of 0 shortens nothing.
  explicit KernelPrinter(std::size_t width) : width_(width) {}

  [[nodiscard]] std::size_t width() const noexcept { return width_; }

  void append(std::string& text, const Kernel& kernel, bool shows_architectures);

 private:
  void append_names(std::string& text, const Signature& signature) const;
  void append_table(std::string& text, const Signature& signature);
  void add_cells(const Param& param);
  void add_field_rows(const Type& type);

  std::size_t width_;
  ParamsCache tables_;
  Table table_{">#", ">offset", ">size", ">align", "ptx", "direction", "evidence", "name", "type"};
};

}  // namespace ptxsig::command
