#pragma once

#include "ptxsig/request.hpp"

namespace ptxsig {

// A request whose prototype has been parsed, and whose sources have been read. It borrows its arguments.
class ReadRequest {
 public:
  ReadRequest(std::span<const Module> modules, const Request& request);

  // What it names, on its GPU: one symbol, in each file and unit that has it.
  [[nodiscard]] std::vector<Kernel> kernels() const;

  std::optional<Prototype> prototype;
  std::optional<Source> source;

 private:
  std::span<const Module> modules_;
  const Request& request_;
};

}  // namespace ptxsig
