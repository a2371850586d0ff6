#include "boundary.hpp"

using namespace ptxsig;
using namespace ptxsig::c;

namespace {

// The C enumerations have the C++ ones' values.
static_assert(static_cast<int>(Kind::void_type) == PTXSIG_KIND_VOID &&
              static_cast<int>(Kind::floating) == PTXSIG_KIND_FLOAT);
static_assert(static_cast<int>(Sign::is_unsigned) == PTXSIG_SIGN_UNSIGNED);
static_assert(static_cast<int>(Direction::inout) == PTXSIG_DIRECTION_INOUT);
static_assert(static_cast<int>(Evidence::source) == PTXSIG_EVIDENCE_SOURCE);
static_assert(static_cast<int>(Severity::note) == PTXSIG_SEVERITY_NOTE);

const ptxsig_type* handle_of(const TypeRef& type) { return reinterpret_cast<const ptxsig_type*>(type.get()); }

const Type& type_behind(const ptxsig_type* handle) { return *reinterpret_cast<const Type*>(given(handle)); }

// For views of literals, which end in a NUL.
const char* c_string(std::string_view literal) { return literal.empty() ? "" : literal.data(); }

template <class T>
std::int64_t or_minus_one(const std::optional<T>& number) {
  return number ? static_cast<std::int64_t>(*number) : -1;
}

Prototype parsed(const char* prototype, ptxsig_host host) {
  return Prototype::parse(given(prototype), host == PTXSIG_HOST_WINDOWS ? Host::windows : Host::linux_gnu);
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

ptxsig_status ptxsig_kernel_param(const ptxsig_kernel* kernel, size_t index, ptxsig_param* param,
                                  ptxsig_error** error) {
  return guarded(error, [&] {
    const Param& found = element_at(given(kernel)->kernel.signature().params, index);
    *given(param) = {found.name.c_str(),
                     c_string(found.declared->type.name),
                     or_minus_one(found.offset),
                     found.size,
                     found.align,
                     static_cast<ptxsig_direction>(direction(*found.type)),
                     static_cast<ptxsig_evidence>(found.evidence),
                     handle_of(found.type)};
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

ptxsig_status ptxsig_type_describe(const ptxsig_type* type, ptxsig_type_info* info, ptxsig_error** error) {
  return guarded(error, [&] {
    const Type& found = type_behind(type);
    *given(info) = {found.name.c_str(),
                    static_cast<ptxsig_kind>(found.kind),
                    static_cast<ptxsig_sign>(found.sign),
                    c_string(to_string(found.format)),
                    found.size,
                    found.count,
                    found.fields.size(),
                    handle_of(found.element)};
  });
}

ptxsig_status ptxsig_type_field(const ptxsig_type* type, size_t index, ptxsig_field* field, ptxsig_error** error) {
  return guarded(error, [&] {
    const Field& found = element_at(type_behind(type).fields, index);
    *given(field) = {found.name.c_str(), found.offset, handle_of(found.type)};
  });
}

size_t ptxsig_findings_count(const ptxsig_findings* findings) {
  return findings != nullptr ? findings->findings.size() : 0;
}

ptxsig_status ptxsig_findings_at(const ptxsig_findings* findings, size_t index, ptxsig_finding* finding,
                                 ptxsig_error** error) {
  return guarded(error, [&] {
    const Finding& found = element_at(given(findings)->findings, index);
    *given(finding) = {c_string(info(found.rule).name), static_cast<ptxsig_severity>(found.severity),
                       or_minus_one(found.param), found.message.c_str(), findings->texts[index].c_str()};
  });
}

void ptxsig_findings_free(ptxsig_findings* findings) { delete findings; }
