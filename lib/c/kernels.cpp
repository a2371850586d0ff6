#include <algorithm>
#include <array>
#include <cstring>

#include "boundary.hpp"

// Modules, kernels, types and findings in the C API.

using namespace ptxsig;
using namespace ptxsig::c;

namespace {

// The C enumerations have the C++ ones' values.
static_assert(static_cast<int>(Kind::function) == PTXSIG_KIND_FUNCTION &&
              static_cast<int>(Kind::floating) == PTXSIG_KIND_FLOAT);
static_assert(static_cast<int>(Sign::is_unsigned) == PTXSIG_SIGN_UNSIGNED);
static_assert(static_cast<int>(Direction::inout) == PTXSIG_DIRECTION_INOUT);

static_assert(static_cast<int>(Severity::note) == PTXSIG_SEVERITY_NOTE);

// In the order of Evidence, which is by strength.
constexpr std::array c_evidence{PTXSIG_EVIDENCE_PTX,       PTXSIG_EVIDENCE_BODY,   PTXSIG_EVIDENCE_SYMBOL,
                                PTXSIG_EVIDENCE_PROTOTYPE, PTXSIG_EVIDENCE_SOURCE, PTXSIG_EVIDENCE_DEBUG};

// The caller's struct has `size` bytes: fewer where its header is older, and more, left as zeros, where it is newer.
template <class Struct>
void fill(Struct* target, std::size_t size, const Struct& content) {
  std::memset(given(target), 0, size);
  std::memcpy(target, &content, std::min(size, sizeof content));
}

const ptxsig_type* handle_of(const Type* type) { return reinterpret_cast<const ptxsig_type*>(type); }

const Type& type_behind(const ptxsig_type* handle) { return *reinterpret_cast<const Type*>(given(handle)); }

// For views of literals, which end in a NUL.
const char* c_string(std::string_view literal) { return literal.empty() ? "" : literal.data(); }

template <class T>
std::int64_t or_minus_one(const std::optional<T>& number) {
  return number ? static_cast<std::int64_t>(*number) : -1;
}

Prototype parsed(const char* prototype, ptxsig_host host) {
  if (host > PTXSIG_HOST_LINUX_AARCH64) throw Error(ErrorCode::usage, "there is no such host");
  return Prototype::parse(given(prototype), static_cast<Host>(host));
}

}  // namespace

ptxsig_status ptxsig_module_load(const char* path, ptxsig_module** module, ptxsig_error** error) {
  return created(module, error, [&] { return Module::load(given(path)); });
}

ptxsig_status ptxsig_module_parse(const void* bytes, size_t size, ptxsig_module** module, ptxsig_error** error) {
  return created(module, error, [&] { return Module::parse({static_cast<const char*>(given(bytes)), size}); });
}

void ptxsig_module_free(ptxsig_module* module) { delete module; }

ptxsig_status ptxsig_module_kernel_count(const ptxsig_module* module, size_t* count, ptxsig_error** error) {
  return guarded(error, [&] { *given(count) = given(module)->module.kernel_count(); });
}

ptxsig_status ptxsig_module_kernel_at(const ptxsig_module* module, size_t index, ptxsig_kernel** kernel,
                                      ptxsig_error** error) {
  return created(kernel, error, [&] { return given(module)->module.kernel_at(index); });
}

ptxsig_status ptxsig_module_find_kernel(const ptxsig_module* module, const char* name, ptxsig_kernel** kernel,
                                        ptxsig_error** error) {
  return created(kernel, error, [&] { return given(module)->module.kernel(name != nullptr ? name : ""); });
}

void ptxsig_kernel_free(ptxsig_kernel* kernel) { delete kernel; }

const char* ptxsig_kernel_symbol(const ptxsig_kernel* kernel) {
  return kernel != nullptr ? kernel->kernel.symbol().c_str() : "";
}

const char* ptxsig_kernel_name(const ptxsig_kernel* kernel) {
  return kernel != nullptr ? kernel->kernel.name().c_str() : "";
}

size_t ptxsig_kernel_param_count(const ptxsig_kernel* kernel) {
  return kernel != nullptr ? kernel->kernel.params().size() : 0;
}

int64_t ptxsig_kernel_buffer_size(const ptxsig_kernel* kernel) {
  return kernel != nullptr ? or_minus_one(kernel->kernel.signature().size) : -1;
}

ptxsig_status ptxsig_kernel_param_sized(const ptxsig_kernel* kernel, size_t index, ptxsig_param* param, size_t size,
                                        ptxsig_error** error) {
  return guarded(error, [&] {
    const Param& found = element_at(given(kernel)->kernel.signature().params, index);
    fill(param, size,
         {found.name.c_str(), c_string(found.ptx.type.name), or_minus_one(found.offset), found.size, found.align,
          static_cast<ptxsig_direction>(direction(*found.type)),
          c_evidence.at(static_cast<std::size_t>(found.evidence)), handle_of(found.type.get())});
  });
}

ptxsig_status ptxsig_kernel_on(const ptxsig_kernel* kernel, const char* arch, ptxsig_kernel** result,
                               ptxsig_error** error) {
  return created(result, error, [&] { return given(kernel)->kernel.on(Arch::parse(given(arch))); });
}

ptxsig_status ptxsig_kernel_with_prototype(const ptxsig_kernel* kernel, const char* prototype, ptxsig_host host,
                                           ptxsig_kernel** result, ptxsig_error** error) {
  return created(result, error, [&] { return given(kernel)->kernel.with(parsed(prototype, host)); });
}

ptxsig_status ptxsig_kernel_check(const ptxsig_kernel* kernel, const char* prototype, ptxsig_host host,
                                  ptxsig_findings** findings, ptxsig_error** error) {
  return guarded(error, [&] {
    if (findings != nullptr) *findings = nullptr;
    ptxsig_findings found{given(kernel)->kernel.check(parsed(prototype, host)), {}};
    if (findings != nullptr) {
      for (const Finding& finding : found.findings) found.texts.push_back(to_string(finding));
      *findings = new ptxsig_findings(found);
    }
    if (has_errors(found.findings)) throw Error(ErrorCode::mismatch, std::move(found.findings));
  });
}

ptxsig_status ptxsig_type_describe_sized(const ptxsig_type* type, ptxsig_type_info* info, size_t size,
                                         ptxsig_error** error) {
  return guarded(error, [&] {
    const Type& found = type_behind(type);
    fill(info, size,
         {found.name.c_str(), static_cast<ptxsig_kind>(found.kind), static_cast<ptxsig_sign>(found.sign),
          c_string(to_string(found.format)), found.size, found.count, found.fields.size(), handle_of(found.element)});
  });
}

ptxsig_status ptxsig_type_field_sized(const ptxsig_type* type, size_t index, ptxsig_field* field, size_t size,
                                      ptxsig_error** error) {
  return guarded(error, [&] {
    const Field& found = element_at(type_behind(type).fields, index);
    fill(field, size, {found.name.c_str(), found.offset, handle_of(found.type), found.bit_offset, found.bit_width});
  });
}

size_t ptxsig_findings_count(const ptxsig_findings* findings) {
  return findings != nullptr ? findings->findings.size() : 0;
}

ptxsig_status ptxsig_findings_at_sized(const ptxsig_findings* findings, size_t index, ptxsig_finding* finding,
                                       size_t size, ptxsig_error** error) {
  return guarded(error, [&] {
    const Finding& found = element_at(given(findings)->findings, index);
    fill(finding, size,
         {c_string(info(found.rule).name), static_cast<ptxsig_severity>(found.severity), or_minus_one(found.param),
          found.message.c_str(), findings->texts[index].c_str()});
  });
}

void ptxsig_findings_free(ptxsig_findings* findings) { delete findings; }
