/* Tests the C API from C99. usage: api_test CORPUS */
#include <ptxsig/ptxsig.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(int holds, const char* what, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, what);
  ++failures;
}

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define OK(call) EXPECT((call) == PTXSIG_OK)

/* The kernel outlives the handle of its module. */
static ptxsig_kernel* kernel_named(const char* corpus, const char* file, const char* name) {
  char path[4096];
  ptxsig_module* module = NULL;
  ptxsig_kernel* kernel = NULL;
  snprintf(path, sizeof path, "%s/%s", corpus, file);
  OK(ptxsig_module_load(path, &module, NULL));
  OK(ptxsig_module_find_kernel(module, name, &kernel, NULL));
  ptxsig_module_free(module);
  return kernel;
}

static void reads_descriptors(const char* corpus) {
  ptxsig_kernel* kernel = kernel_named(corpus, "cuda_types.ptx", "tint");
  ptxsig_param param = {0};
  ptxsig_type_info type = {0};
  ptxsig_field field = {0};
  EXPECT(strcmp(ptxsig_kernel_symbol(kernel), "_Z4tintP6float4S_i") == 0);
  EXPECT(ptxsig_kernel_param_count(kernel) == 3 && ptxsig_kernel_buffer_size(kernel) == 36);
  OK(ptxsig_kernel_param(kernel, 1, &param, NULL));
  EXPECT(param.offset == 16 && param.size == 16 && param.evidence == PTXSIG_EVIDENCE_SYMBOL);
  OK(ptxsig_type_describe(param.type, &type, NULL));
  EXPECT(type.kind == PTXSIG_KIND_VECTOR && type.field_count == 4);
  OK(ptxsig_type_field(param.type, 3, &field, NULL));
  EXPECT(field.offset == 12 && field.name != NULL && strcmp(field.name, "w") == 0);
  EXPECT(ptxsig_kernel_param(kernel, 3, &param, NULL) == PTXSIG_ERROR_USAGE);
  ptxsig_kernel_free(kernel);
}

static void checks_a_prototype(const char* corpus) {
  ptxsig_kernel* kernel = kernel_named(corpus, "basics.ptx", "axpy<float>");
  ptxsig_findings* findings = NULL;
  ptxsig_finding finding = {0};
  ptxsig_error* error = NULL;
  OK(ptxsig_kernel_check(kernel, "float*, const float*, float, int", PTXSIG_HOST_LINUX, NULL, &error));
  EXPECT(error == NULL);
  EXPECT(ptxsig_kernel_check(kernel, "float*, float*, double, int", PTXSIG_HOST_LINUX, &findings, &error) ==
         PTXSIG_ERROR_MISMATCH);
  EXPECT(ptxsig_findings_count(findings) == 1);
  OK(ptxsig_findings_at(findings, 0, &finding, NULL));
  EXPECT(finding.rule != NULL && strcmp(finding.rule, "param-size") == 0 && finding.param == 2);
  EXPECT(strstr(ptxsig_error_message(error), "help: pass float") != NULL);
  ptxsig_error_free(error);
  ptxsig_findings_free(findings);
  ptxsig_kernel_free(kernel);
}

static void fills_a_buffer(const char* corpus) {
  static const unsigned char expected[] = {16, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x40, 0x40,
                                           0,  0, 0, 0, 0, 0, 0, 0, 0, 0, 0,    0x40};
  ptxsig_kernel* bare = kernel_named(corpus, "basics.ptx", "gain");
  ptxsig_kernel* kernel = NULL;
  ptxsig_args* args = NULL;
  const void* bytes = expected;
  size_t size = 0;
  size_t index = 0;
  void** params = NULL;
  OK(ptxsig_kernel_with_prototype(bare, "float* samples, float by, double bias", PTXSIG_HOST_LINUX, &kernel, NULL));
  OK(ptxsig_args_create(kernel, &args, NULL));
  ptxsig_kernel_free(bare);
  ptxsig_kernel_free(kernel);
  OK(ptxsig_args_set_address(args, 0, 16, NULL));
  EXPECT(ptxsig_args_set_address(args, 2, 16, NULL) == PTXSIG_ERROR_MISMATCH);
  EXPECT(ptxsig_args_set_double(args, 1, 1e300, NULL) == PTXSIG_ERROR_VALUE);
  OK(ptxsig_args_index_of(args, "by", &index, NULL));
  OK(ptxsig_args_set_int(args, index, 3, NULL));
  EXPECT(ptxsig_args_params(args, &params, NULL) == PTXSIG_ERROR_VALUE);
  OK(ptxsig_args_set_text(args, 2, "2", NULL));
  OK(ptxsig_args_bytes(args, &bytes, &size, NULL));
  EXPECT(size == sizeof expected && memcmp(bytes, expected, size) == 0);
  OK(ptxsig_args_params(args, &params, NULL));
  EXPECT(params != NULL && params[2] == (const char*)bytes + 16);
  ptxsig_args_free(args);
}

static void lays_out_for_a_gpu(const char* corpus) {
  ptxsig_kernel* anywhere = kernel_named(corpus, "tma.ptx", NULL);
  ptxsig_kernel* hopper = NULL;
  OK(ptxsig_kernel_on(anywhere, "sm_90", &hopper, NULL));
  EXPECT(ptxsig_kernel_buffer_size(anywhere) == -1 && ptxsig_kernel_buffer_size(hopper) == 244);
  ptxsig_kernel_free(anywhere);
  ptxsig_kernel_free(hopper);
}

static void fails_with_a_status(void) {
  static const char ptx[] = ".version 8.0\n.entry a() {}\n.entry b() {}";
  ptxsig_module* module = NULL;
  ptxsig_kernel* kernel = NULL;
  size_t count = 0;
  EXPECT(ptxsig_module_load("no such file", &module, NULL) == PTXSIG_ERROR_IO && module == NULL);
  EXPECT(ptxsig_module_load(NULL, &module, NULL) == PTXSIG_ERROR_USAGE);
  EXPECT(ptxsig_module_parse(ptx, sizeof ptx - 2, &module, NULL) == PTXSIG_ERROR_SYNTAX);
  OK(ptxsig_module_parse(ptx, sizeof ptx, &module, NULL));
  OK(ptxsig_module_kernel_count(module, &count, NULL));
  EXPECT(count == 2);
  EXPECT(ptxsig_module_find_kernel(module, NULL, &kernel, NULL) == PTXSIG_ERROR_KERNEL_AMBIGUOUS);
  EXPECT(ptxsig_module_find_kernel(module, "c", &kernel, NULL) == PTXSIG_ERROR_KERNEL_MISSING);
  OK(ptxsig_module_kernel_at(module, 1, &kernel, NULL));
  EXPECT(strcmp(ptxsig_kernel_name(kernel), "b") == 0);
  ptxsig_kernel_free(kernel);
  ptxsig_module_free(module);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  reads_descriptors(argv[1]);
  checks_a_prototype(argv[1]);
  fills_a_buffer(argv[1]);
  lays_out_for_a_gpu(argv[1]);
  fails_with_a_status();
  return failures != 0;
}
