// Loads code and launches it through the driver, rightly or wrongly: caller FILE LOADER SCENE [COUNT].
#include <cuda.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

CUresult cuLaunchKernel_ptsz(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream,
                             void**, void**);

static const char* path;
static const char* loader;
static CUmodule module;
static CUlibrary library;

static CUfunction axpy;
static CUdeviceptr y, x;
static float a = 2.5f;
static int n = 1024;
static void* params[] = {&y, &x, &a, &n};
static long count = 1;

static int is(const char* word, const char* wanted) { return strcmp(word, wanted) == 0; }

static void must(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  fprintf(stderr, "CUDA error %d\n", result);
  exit(70);
}

static void load(void) {
  enum { most_bytes = 1 << 20 };
  char* code = calloc(1, most_bytes);
  FILE* file = fopen(path, "rb");
  size_t size = fread(code, 1, most_bytes, file);
  fclose(file);
  if (is(loader, "file")) must(cuModuleLoad(&module, path));
  if (is(loader, "data")) must(cuModuleLoadData(&module, code));
  if (is(loader, "data-ex")) must(cuModuleLoadDataEx(&module, code, 0, NULL, NULL));
  if (is(loader, "fatbin")) must(cuModuleLoadFatBinary(&module, code));
  if (is(loader, "library-file")) {
    must(cuLibraryLoadFromFile(&library, path, NULL, NULL, 0, NULL, NULL, 0));
  } else if (strstr(loader, "library")) {
    must(cuLibraryLoadData(&library, code, NULL, NULL, 0, NULL, NULL, 0));
  }
  if (is(loader, "library-module")) must(cuLibraryGetModule(&module, library));
  if (strstr(loader, "link")) {
    CUlinkState link;
    void* cubin;
    must(cuLinkCreate(0, NULL, NULL, &link));
    must(is(loader, "link") ? cuLinkAddData(link, CU_JIT_INPUT_PTX, code, size + 1, "k", 0, NULL, NULL)
                            : cuLinkAddFile(link, CU_JIT_INPUT_PTX, path, 0, NULL, NULL));
    must(cuLinkComplete(link, &cubin, &size));
    memcpy(code, cubin, size);
    must(cuLinkDestroy(link));
    must(cuModuleLoadData(&module, code));
  }
  explicit_bzero(code, most_bytes);
  free(code);
}

static CUfunction find(const char* symbol) {
  CUfunction function;
  CUkernel kernel;
  if (module != NULL) {
    must(cuModuleGetFunction(&function, module, symbol));
    return function;
  }
  must(cuLibraryGetKernel(&kernel, library, symbol));
  if (!is(loader, "library-function")) return (CUfunction)kernel;
  must(cuKernelGetFunction(&function, kernel));
  return function;
}

// What the driver answers does not matter: after a planted fault it may refuse everything.
static void launch(CUfunction function, unsigned threads, unsigned shared, void** arguments) {
  for (long i = 0; i < count; ++i) cuLaunchKernel(function, 4, 1, 1, threads, 1, 1, shared, NULL, arguments, NULL);
}

static void launch_packed(size_t size) {
  struct {
    CUdeviceptr y, x;
    float a;
    int n;
    long beyond;
  } buffer = {y, x, a, n, 0};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  cuLaunchKernel(axpy, 4, 1, 1, 256, 1, 1, 0, NULL, NULL, extra);
}

static void launch_extended(void) {
  CUlaunchAttribute cluster = {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value.clusterDim = {2, 1, 1}};
  const CUlaunchConfig config = {4, 1, 1, 256, 1, 1, 0, NULL, &cluster, 1};
  must(cuLaunchKernelEx(&config, axpy, params, NULL));
}

// Each call has the next `n`.
static void launch_in_graph(void) {
  CUgraph graph;
  CUgraphExec runnable;
  CUgraphNode first, second;
  const CUDA_KERNEL_NODE_PARAMS node = {axpy, 4, 1, 1, 256, 1, 1, 0, params, NULL, NULL, NULL};
  CUgraphNodeParams any = {.type = CU_GRAPH_NODE_TYPE_KERNEL,
                           .kernel = {axpy, 4, 1, 1, 256, 1, 1, 0, params, NULL, NULL, NULL}};
  must(cuGraphCreate(&graph, 0));
  n = 1, must(cuGraphAddKernelNode(&first, graph, NULL, 0, &node));
  n = 2, must(cuGraphKernelNodeSetParams(first, &node));
  n = 3, must(cuGraphAddNode_v2(&second, graph, NULL, NULL, 0, &any));
  n = 4, must(cuGraphNodeSetParams(second, &any));
  must(cuGraphInstantiate(&runnable, graph, 0));
  n = 5, must(cuGraphExecKernelNodeSetParams(runnable, first, &node));
  n = 6, must(cuGraphExecNodeSetParams(runnable, second, &any));
  must(cuGraphLaunch(runnable, NULL));
}

static void* launch_from_thread(void* context) {
  must(cuCtxSetCurrent(context));
  launch(axpy, 256, 0, params);
  return NULL;
}

static void launch_from_threads(CUcontext context) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) pthread_create(&threads[i], NULL, launch_from_thread, context);
  for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
}

// Another kernel of the same name, which may get the same handles.
static void launch_after_reloading(void) {
  launch(find("careful"), 1, 0, params);
  must(cuModuleUnload(module));
  must(cuModuleLoadData(&module,
                        ".version 7.0\n.target sm_75\n.address_size 64\n.entry careful(.param .f32 a) { ret; }"));
  launch(find("careful"), 1, 0, &params[2]);
}

int main(int argc, char** argv) {
  CUcontext context;
  path = argv[1], loader = argv[2];
  const char* scene = argv[3];
  if (argc > 4) count = atol(argv[4]);
  must(cuInit(0));
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxSetCurrent(context));
  must(cuMemAlloc(&y, 4 << 20));
  must(cuMemAlloc(&x, 4096));
  load();
  axpy = find("_Z4axpyIfEvPT_PKS0_S0_i");
  const CUdeviceptr host = (CUdeviceptr)calloc(n, sizeof(float));
  const CUdeviceptr second_float = y + 4;
  const double twice = 2;
  const struct {
    int mode;
    CUdeviceptr out;
    float gain;
  } job = {1, is(scene, "host-field") ? host : y, 0.5f};
  const float narrow[2] = {2, 0};

  if (is(scene, "host") || is(scene, "host-node")) x = host;
  if (is(scene, "null")) x = 0, n = 0;
  if (is(scene, "freed")) {
    must(cuMemAlloc(&x, 64 << 20));
    x += 4096;
    launch(axpy, 256, 0, params);
    must(cuMemFree(x - 4096));
  }
  if (is(scene, "one-based")) y -= sizeof(float), n = 0;
  if (is(scene, "placeholder")) x = 4, n = 0;
  if (is(scene, "odd")) x += 1;
  if (is(scene, "integer")) memcpy(&a, &(int){2}, sizeof a);
  if (is(scene, "by-value")) params[1] = (void*)x;

  if (is(scene, "closed")) closefrom(3);

  if (is(scene, "packed"))
    launch_packed(24);
  else if (is(scene, "short"))
    launch_packed(20);
  else if (is(scene, "long"))
    launch_packed(32);
  else if (is(scene, "extended"))
    launch_extended();
  else if (is(scene, "per-thread"))
    must(cuLaunchKernel_ptsz(axpy, 4, 1, 1, 256, 1, 1, 0, NULL, params, NULL));
  else if (is(scene, "cooperative"))
    must(cuLaunchCooperativeKernel(find("meet"), 4, 1, 1, 256, 1, 1, 0, NULL, NULL));
  else if (is(scene, "graph") || is(scene, "host-node"))
    launch_in_graph();
  else if (is(scene, "threads"))
    launch_from_threads(context);
  else if (is(scene, "reload"))
    launch_after_reloading();
  else if (is(scene, "vector"))
    launch(find("scale4"), 1, 0, (void*[]){(void*)&second_float, (void*)&twice, &x});
  else if (is(scene, "host-vector"))
    launch(find("scale4"), 1, 0, (void*[]){(void*)&host, (void*)&twice, &x});
  else if (is(scene, "narrow"))
    launch(find("scale4"), 1, 0, (void*[]){&y, (void*)narrow, &x});
  else if (is(scene, "unused"))
    launch(find("scale4"), 1, 0, (void*[]){&y, (void*)&twice, (void*)&host});
  else if (is(scene, "careful"))
    launch(find("careful"), 1, 0, (void*[]){(void*)&second_float});
  else if (is(scene, "job") || is(scene, "host-field"))
    launch(find("run_job"), 1, 0, (void*[]){(void*)&job});
  else if (is(scene, "shared"))
    launch(find("reverse_block"), 256, 1024, params);
  else if (is(scene, "no-shared"))
    launch(find("reverse_block"), 256, 0, params);
  else if (is(scene, "not-cooperative"))
    launch(find("meet"), 256, 0, NULL);
  else
    launch(axpy, is(scene, "block") ? 2048 : 256, 0, params);

  if (is(scene, "crash")) raise(SIGKILL);
  cuCtxSynchronize();
  return is(scene, "fail") ? 42 : 0;
}
