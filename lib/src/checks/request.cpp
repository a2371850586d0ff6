#include "checks/request.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "signature/lookup.hpp"

namespace ptxsig {

ReadRequest::ReadRequest(std::span<const Module> modules, const Request& request)
    : modules_(modules), request_(request) {
  if (request.prototype) prototype = Prototype::parse(*request.prototype, request.options.host);
  if (!request.has_sources()) return;
  SourceOptions options = request.options;
  if (prototype) options.type_names = prototype->undeclared_types();
  source = Source::read(request.sources, modules, options);
  if (request.prototype) prototype = Prototype::parse(*request.prototype, options.host, source->types());
}

std::vector<Kernel> ReadRequest::kernels() const {
  std::vector<Kernel> kernels = choose_kernels(modules_, request_.kernel, prototype ? &*prototype : nullptr);
  for (Kernel& kernel : kernels) kernel = kernel.on(request_.gpu);
  return kernels;
}

Kernel resolve(const Module& module, const Request& request, Findings* doubts) {
  const ReadRequest read({&module, 1}, request);
  if (read.source && doubts != nullptr) append(*doubts, read.source->doubts());
  std::vector<Kernel> kernels = read.kernels();
  // Of several units' kernels, a single source file settles which is meant.
  const auto is_undeclared = [&](const Kernel& kernel) {
    return !read.source || read.source->declaration_of(kernel) == nullptr;
  };
  if (request.sources.size() == 1 && !std::ranges::all_of(kernels, is_undeclared))
    std::erase_if(kernels, is_undeclared);

  for (Kernel& each : kernels) {
    if (read.source) each = read.source->refine(each);
  }
  Kernel kernel = only_kernel(kernels);
  if (read.prototype) kernel = kernel.with(*read.prototype);
  module.require_unchanged();
  return kernel;
}

std::optional<Source> read_sources(std::span<const Module> modules, const Request& request) {
  if (!request.has_sources()) return std::nullopt;
  Source source = Source::read(request.sources, modules, request.options);
  if (has_errors(source.coverage())) throw Error(ErrorCode::mismatch, source.coverage());
  return source;
}

}  // namespace ptxsig
