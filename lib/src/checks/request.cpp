#include "checks/request.hpp"

#include <algorithm>

#include "ptxsig/error.hpp"
#include "signature/lookup.hpp"
#include "support/text.hpp"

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

namespace {

Kernel resolve_in(const Module& module, const Request& request, Findings* doubts) {
  const ReadRequest read({&module, 1}, request);
  std::vector<Kernel> kernels = read.kernels();
  if (read.source && doubts != nullptr) append(*doubts, read.source->doubts());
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

}  // namespace

LoadOptions load_options_for(const Request& request) {
  LoadOptions options{.host = request.options.host, .gpu = request.gpu};
  if (!request.gpu || request.has_sources() || !request.callers.empty()) return options;
  const std::string word = word_in_symbol(request.kernel, request.prototype.value_or(""));
  if (!word.empty()) options.needs_ptx = [word](std::string_view symbol) { return contains(symbol, word); };
  return options;
}

Kernel resolve(const Module& module, const Request& request, Findings* doubts) {
  return ask_all_images_if_missing(module, [&](const Module& asked) { return resolve_in(asked, request, doubts); });
}

std::optional<Source> read_sources(std::span<const Module> modules, const Request& request) {
  if (!request.has_sources()) return std::nullopt;
  Source source = Source::read(request.sources, modules, request.options);
  if (has_errors(source.coverage())) throw Error(ErrorCode::mismatch, source.coverage());
  return source;
}

}  // namespace ptxsig
