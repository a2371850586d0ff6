/* The C API of ptxsig. It is C99.
 *
 * Ownership: a handle that comes back through a pointer to a pointer is yours, to pass to its _free function, which
 * also takes NULL. Handles may be freed in any order. Strings and descriptors belong to the handle that gave them.
 *
 * Errors: a function that can fail returns a status. Unless its last argument is NULL, it also stores an error there,
 * or NULL on success. Nothing is kept per thread, so callers that move between threads, as goroutines do, are safe.
 *
 * Growth: a later release may add members at the end of a struct, and values to an enumeration. The functions that
 * fill a struct are told its size, so a program that was built with this header gets what it knows.
 *
 * Threads: modules, kernels and findings are immutable and may be shared. An argument buffer may not.
 */
#ifndef PTXSIG_PTXSIG_H
#define PTXSIG_PTXSIG_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef enum ptxsig_status {
  PTXSIG_OK = 0,
  PTXSIG_ERROR_IO = 1,
  PTXSIG_ERROR_SYNTAX = 2,
  PTXSIG_ERROR_LIMIT = 3,
  PTXSIG_ERROR_USAGE = 4, /* Includes a NULL handle and an index out of range. */
  PTXSIG_ERROR_UNKNOWN_LAYOUT = 5,
  PTXSIG_ERROR_UNKNOWN_TYPE = 6,
  PTXSIG_ERROR_KERNEL_MISSING = 7,
  PTXSIG_ERROR_KERNEL_AMBIGUOUS = 8,
  PTXSIG_ERROR_MISMATCH = 9,
  PTXSIG_ERROR_VALUE = 10,
  PTXSIG_ERROR_OUT_OF_MEMORY = 100,
  PTXSIG_ERROR_INTERNAL = 101
} ptxsig_status;

typedef enum ptxsig_kind {
  PTXSIG_KIND_OPAQUE,
  PTXSIG_KIND_POINTER,
  PTXSIG_KIND_BOOL,
  PTXSIG_KIND_INT,
  PTXSIG_KIND_FLOAT,
  PTXSIG_KIND_VECTOR,
  PTXSIG_KIND_STRUCT,
  PTXSIG_KIND_ARRAY,
  PTXSIG_KIND_VOID,
  PTXSIG_KIND_FUNCTION /* Its fields are its parameters, and its element is its result. */

} ptxsig_kind;

typedef enum ptxsig_sign { PTXSIG_SIGN_UNKNOWN, PTXSIG_SIGN_SIGNED, PTXSIG_SIGN_UNSIGNED } ptxsig_sign;
typedef enum ptxsig_direction {
  PTXSIG_DIRECTION_UNKNOWN,
  PTXSIG_DIRECTION_IN,
  PTXSIG_DIRECTION_INOUT
} ptxsig_direction;
typedef enum ptxsig_evidence {
  PTXSIG_EVIDENCE_PTX,
  PTXSIG_EVIDENCE_SYMBOL,
  PTXSIG_EVIDENCE_PROTOTYPE,
  PTXSIG_EVIDENCE_SOURCE,
  PTXSIG_EVIDENCE_BODY,
  PTXSIG_EVIDENCE_DEBUG

} ptxsig_evidence;
typedef enum ptxsig_severity { PTXSIG_SEVERITY_ERROR, PTXSIG_SEVERITY_WARNING, PTXSIG_SEVERITY_NOTE } ptxsig_severity;
typedef enum ptxsig_host { PTXSIG_HOST_LINUX, PTXSIG_HOST_WINDOWS, PTXSIG_HOST_LINUX_AARCH64 } ptxsig_host;

typedef struct ptxsig_error ptxsig_error;
typedef struct ptxsig_module ptxsig_module;
typedef struct ptxsig_kernel ptxsig_kernel;
typedef struct ptxsig_type ptxsig_type;
typedef struct ptxsig_findings ptxsig_findings;
typedef struct ptxsig_args ptxsig_args;

/* Strings are empty where unknown, never NULL. */
typedef struct ptxsig_type_info {
  const char* name;
  ptxsig_kind kind;
  ptxsig_sign sign;
  const char* float_format; /* "f64", "f32", "f16", "bf16", "e4m3" or "e5m2" */
  uint64_t size;            /* 0 where unknown. */
  uint64_t count;           /* Elements of a vector or array. */
  size_t field_count;
  const ptxsig_type* element; /* The pointee or element; NULL where unknown. */
} ptxsig_type_info;

typedef struct ptxsig_field {
  const char* name;
  uint64_t offset;
  const ptxsig_type* type;
  uint32_t bit_offset; /* From `offset`, for a bit-field. */
  uint32_t bit_width;  /* 0 unless it is a bit-field. */
} ptxsig_field;

typedef struct ptxsig_param {
  const char* name;
  const char* ptx_type;
  int64_t offset; /* -1 where it depends on a GPU that was not given. */
  uint32_t size;
  uint32_t align; /* 0 in a cubin. */
  ptxsig_direction direction;
  ptxsig_evidence evidence;
  const ptxsig_type* type;
} ptxsig_param;

typedef struct ptxsig_finding {
  const char* rule;
  ptxsig_severity severity;
  int64_t param; /* From 0; -1 where it is about no one parameter. */
  const char* message;
  const char* text; /* As the command prints it. */
} ptxsig_finding;

const char* ptxsig_version(void);

const char* ptxsig_error_message(const ptxsig_error* error);
void ptxsig_error_free(ptxsig_error* error);

/* Both take PTX, cubins, fatbins, objects and libraries. ptxsig_module_parse copies the bytes. */
ptxsig_status ptxsig_module_load(const char* path, ptxsig_module** module, ptxsig_error** error);
ptxsig_status ptxsig_module_parse(const void* bytes, size_t size, ptxsig_module** module, ptxsig_error** error);
void ptxsig_module_free(ptxsig_module* module);

ptxsig_status ptxsig_module_kernel_count(const ptxsig_module* module, size_t* count, ptxsig_error** error);
ptxsig_status ptxsig_module_kernel_at(const ptxsig_module* module, size_t index, ptxsig_kernel** kernel,
                                      ptxsig_error** error);
/* By symbol or C++ name. With NULL for a name, the module's only kernel. */
ptxsig_status ptxsig_module_find_kernel(const ptxsig_module* module, const char* name, ptxsig_kernel** kernel,
                                        ptxsig_error** error);

void ptxsig_kernel_free(ptxsig_kernel* kernel);
const char* ptxsig_kernel_symbol(const ptxsig_kernel* kernel);
const char* ptxsig_kernel_name(const ptxsig_kernel* kernel);
size_t ptxsig_kernel_param_count(const ptxsig_kernel* kernel);
/* -1 where it depends on a GPU that was not given. */
int64_t ptxsig_kernel_buffer_size(const ptxsig_kernel* kernel);
ptxsig_status ptxsig_kernel_param_sized(const ptxsig_kernel* kernel, size_t index, ptxsig_param* param, size_t size,
                                        ptxsig_error** error);

/* A new handle for the kernel as it is laid out on a GPU such as "sm_90". */
ptxsig_status ptxsig_kernel_on(const ptxsig_kernel* kernel, const char* arch, ptxsig_kernel** result,
                               ptxsig_error** error);
/* A new handle for the kernel with the prototype's names and types; PTXSIG_ERROR_MISMATCH where they do not fit. */
ptxsig_status ptxsig_kernel_with_prototype(const ptxsig_kernel* kernel, const char* prototype, ptxsig_host host,
                                           ptxsig_kernel** result, ptxsig_error** error);
/* PTXSIG_ERROR_MISMATCH where any finding is an error. `findings`, unless NULL, gets them in either case. */
ptxsig_status ptxsig_kernel_check(const ptxsig_kernel* kernel, const char* prototype, ptxsig_host host,
                                  ptxsig_findings** findings, ptxsig_error** error);

ptxsig_status ptxsig_type_describe_sized(const ptxsig_type* type, ptxsig_type_info* info, size_t size,
                                         ptxsig_error** error);
ptxsig_status ptxsig_type_field_sized(const ptxsig_type* type, size_t index, ptxsig_field* field, size_t size,
                                      ptxsig_error** error);

size_t ptxsig_findings_count(const ptxsig_findings* findings);
ptxsig_status ptxsig_findings_at_sized(const ptxsig_findings* findings, size_t index, ptxsig_finding* finding,
                                       size_t size, ptxsig_error** error);
void ptxsig_findings_free(ptxsig_findings* findings);

/* A reusable argument buffer in C's memory. Values are copied in, and converted to the parameter's type by value. */
ptxsig_status ptxsig_args_create(const ptxsig_kernel* kernel, ptxsig_args** args, ptxsig_error** error);
void ptxsig_args_free(ptxsig_args* args);
/* Marks every slot unset. */
void ptxsig_args_clear(ptxsig_args* args);
ptxsig_status ptxsig_args_index_of(const ptxsig_args* args, const char* name, size_t* index, ptxsig_error** error);
ptxsig_status ptxsig_args_set_int(ptxsig_args* args, size_t index, int64_t value, ptxsig_error** error);
ptxsig_status ptxsig_args_set_uint(ptxsig_args* args, size_t index, uint64_t value, ptxsig_error** error);
ptxsig_status ptxsig_args_set_double(ptxsig_args* args, size_t index, double value, ptxsig_error** error);
ptxsig_status ptxsig_args_set_address(ptxsig_args* args, size_t index, uint64_t address, ptxsig_error** error);
/* As on the command line: "{1,2,3}", "hex:00ff". */
ptxsig_status ptxsig_args_set_text(ptxsig_args* args, size_t index, const char* text, ptxsig_error** error);
ptxsig_status ptxsig_args_set_bytes(ptxsig_args* args, size_t index, const void* bytes, size_t size,
                                    ptxsig_error** error);

/* For cuLaunchKernel's kernelParams and extra, and the buffer itself. All fail while a slot is unset, and point into
 * `args`. */
ptxsig_status ptxsig_args_params(ptxsig_args* args, void*** params, ptxsig_error** error);
ptxsig_status ptxsig_args_extra(ptxsig_args* args, void*** extra, ptxsig_error** error);
ptxsig_status ptxsig_args_bytes(const ptxsig_args* args, const void** bytes, size_t* size, ptxsig_error** error);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

/* The _sized functions, for the structs as this header has them. */
static inline ptxsig_status ptxsig_kernel_param(const ptxsig_kernel* kernel, size_t index, ptxsig_param* param,
                                                ptxsig_error** error) {
  return ptxsig_kernel_param_sized(kernel, index, param, sizeof *param, error);
}

static inline ptxsig_status ptxsig_type_describe(const ptxsig_type* type, ptxsig_type_info* info,
                                                 ptxsig_error** error) {
  return ptxsig_type_describe_sized(type, info, sizeof *info, error);
}

static inline ptxsig_status ptxsig_type_field(const ptxsig_type* type, size_t index, ptxsig_field* field,
                                              ptxsig_error** error) {
  return ptxsig_type_field_sized(type, index, field, sizeof *field, error);
}

static inline ptxsig_status ptxsig_findings_at(const ptxsig_findings* findings, size_t index, ptxsig_finding* finding,
                                               ptxsig_error** error) {
  return ptxsig_findings_at_sized(findings, index, finding, sizeof *finding, error);
}

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
