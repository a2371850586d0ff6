#include "toolchain/libclang/translation_unit.hpp"

#include <algorithm>

#include "support/log.hpp"
#include "toolchain/flags.hpp"
#include "toolchain/stand_ins.hpp"
#include "toolchain/toolkit.hpp"
#include "types/builtin_types.hpp"

namespace ptxsig {
namespace {

constexpr std::string_view virtual_folder = "/ptxsig-builtin";

// What marks a kernel or a variable becomes an attribute that libclang shows; the rest has no bearing on a signature.
constexpr std::string_view cuda_macros = R"(
#define __global__ __attribute__((annotate("kernel")))
#define __host__
#define __device__ __attribute__((annotate("device")))
#define __shared__
#define __constant__ __device__
#define __managed__ __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __block_size__(...)
#define __maxnreg__(...)
)";

// With __CUDACC__ defined first, the runtime's headers would redeclare the C library for the device.
std::string runtime_prelude(Version release) {
  return fmt::format(R"(#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#define __CUDACC__ 1
#define __CUDACC_VER_MAJOR__ {}
#define __CUDACC_VER_MINOR__ {}
#define __CUDACC_VER_BUILD__ 0
#define CCCL_DISABLE_CTK_COMPATIBILITY_CHECK
)",
                     release.major_number, release.minor_number);
}

// Enough for header-free kernels where there is no toolkit.
std::string toolkit_free_prelude(DataModel model) {
  std::string text =
      "#include <stddef.h>\n#define __CUDACC__ 1\n#define __align__(n) __attribute__((aligned(n)))\n"
      "#define __forceinline__ inline\n"
      "typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;\ntypedef struct CUstream_st* "
      "cudaStream_t;\n";
  const auto declare = [&](const std::string& name) {
    const TypeRef type = cxx::builtin_type(name, model);
    text += fmt::format("struct alignas({}) {} {{ {} {}; }};\n", type->align, name, type->element->name,
                        joined(type->fields, ", ", [](const Field& field) { return field.name; }));
  };
  for (const char* stem : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "longlong", "ulonglong",
                           "float", "double"}) {
    for (int count = 1; count <= 4; ++count) declare(stem + std::to_string(count));
  }
  declare("dim3");
  return text;
}

// What nvcc defines when it compiles for the device.
std::string device_macros(Arch arch) {
  constexpr int nvcc_default = 75;
  const int number = arch ? arch.number : nvcc_default;
  std::string text =
      fmt::format("#define __NVCC__ 1\n#define __CUDA_ARCH__ {0}0\n#define __CUDA_ARCH_LIST__ {0}0\n", number);
  if (arch.suffix != 0) text += fmt::format("#define __CUDA_ARCH_FAMILY_SPECIFIC__ {}0\n", number);
  if (arch.suffix == 'a')
    text += fmt::format("#define __CUDA_ARCH_SPECIFIC__ {0}0\n#define __CUDA_ARCH_FEAT_SM{0}_ALL 1\n", number);
  return text;
}

struct Invocation {
  std::vector<std::string> arguments;
  std::vector<StandIn> files;
};

Invocation invocation_for(const SourceFile& file, const SourceOptions& options) {
  Invocation call;
  const bool is_c = file.dialect == Dialect::c;
  const CompileOptions compile = combined(options.compile, read_flags(options.compile.flags).options);
  call.arguments = {"-x", is_c ? "c" : "c++", "-std=" + (is_c ? "gnu17" : standard_of(compile)),
                    "-w", "-ferror-limit=0",  "-fno-spell-checking"};
  const auto add = [&](std::initializer_list<std::string> more) { call.arguments.insert(call.arguments.end(), more); };
  if (!is_c) add({"-fno-access-control"});  // Probes name whatever the kernels' symbols do.
  if (!libclang().resource_folder.empty()) add({"-resource-dir", libclang().resource_folder});
  for (const std::string& folder : compile.include_folders) add({"-I", folder});
  for (const std::string& define : compile.defines) add({"-D", define});
  if (file.view == View::host)
    std::ranges::move(host_layout_flags(options.compile), std::back_inserter(call.arguments));
  // From C++20 on, nvcc like g++ puts members into the tail padding of a base with a defaulted constructor. clang did
  // so up to version 15.
  if (!is_c && standard_of(compile).starts_with("c++2")) add({"-fclang-abi-compat=15"});

  if (options.host == Host::windows || file.pointer_size == 4) {
    add({fmt::format("--target={}-{}", file.pointer_size == 4 ? "i686" : "x86_64",
                     options.host == Host::windows ? "pc-windows-msvc" : "linux-gnu"),
         "-ffreestanding", "-nostdlibinc", "-isystem", std::string(virtual_folder)});
    if (options.host != Host::windows) add({"-malign-double"});  // As nvcc does, to match the device.
    call.files = stand_in_headers(StandInFor::foreign_target);
  } else if (options.host == Host::linux_aarch64) {
    // Another target would lose this machine's standard library, and the two lay types out alike.
    add({"-funsigned-char"});
  }

  const std::vector<Toolkit> toolkits = find_toolkits(options.compile);
  const auto toolkit =
      std::ranges::find_if(toolkits, [](const Toolkit& found) { return static_cast<bool>(found.header_version); });
  if (toolkit != toolkits.end()) {
    for (const std::string& folder : toolkit->include_folders) add({"-isystem", folder});
  }
  std::string prelude = "#pragma clang system_header" + std::string(cuda_macros);
  if (file.dialect == Dialect::cuda) {
    prelude += toolkit != toolkits.end() ? runtime_prelude(toolkit->header_version)
                                         : toolkit_free_prelude({options.host, file.pointer_size});
    // Empty, because the standard library uses the same word inside attributes.
    prelude += "#define __noinline__\n";
    if (file.view == View::device) prelude += device_macros(compile.arch);
  }
  call.files.push_back({"prelude.h", std::move(prelude)});
  for (StandIn& header : call.files) header.name = fmt::format("{}/{}", virtual_folder, header.name);
  add({"-include", call.files.back().name});
  for (const std::string& header : compile.pre_includes) add({"-include", header});
  return call;
}

}  // namespace

TranslationUnit::TranslationUnit(const SourceFile& file, const std::string& probes, const SourceOptions& options)
    : file_(file),
      index_(libclang().createIndex(0, 0), libclang().disposeIndex),
      unit_(nullptr, libclang().disposeTranslationUnit) {
  Invocation call = invocation_for(file, options);
  log_step("reading {} with libclang: {}", file.path, joined(call.arguments, " "));
  const std::string name = file.path.starts_with('-') ? "./" + file.path : file.path;
  call.files.push_back({name, fmt::format("{}\n\n#if __INCLUDE_LEVEL__ == 0\n{}#endif\n", file.text, probes)});

  std::vector<const char*> arguments;
  std::ranges::transform(call.arguments, std::back_inserter(arguments),
                         [](const std::string& argument) { return argument.c_str(); });
  std::vector<CXUnsavedFile> files;
  std::ranges::transform(call.files, std::back_inserter(files),
                         [](const StandIn& f) { return CXUnsavedFile{f.name.c_str(), f.text.data(), f.text.size()}; });
  CXTranslationUnit unit = nullptr;
  const CXErrorCode status = libclang().parseTranslationUnit2(
      index_.get(), name.c_str(), arguments.data(), static_cast<int>(arguments.size()), files.data(),
      static_cast<unsigned>(files.size()), CXTranslationUnit_SkipFunctionBodies, &unit);
  unit_.reset(unit);
  if (status != CXError_Success) {
    throw Error(ErrorCode::compile,
                fmt::format("libclang cannot read it (code {}); check the C++ standard and the defines",
                            static_cast<int>(status)),
                {file.path});
  }
}

std::optional<Error> TranslationUnit::error() const {
  constexpr std::size_t most_shown = 5;
  const Libclang& clang = libclang();
  const auto last_line = static_cast<std::uint32_t>(std::ranges::count(file_.text, '\n') + 1);
  std::optional<Location> first;
  std::string message;
  Setting setting = Setting::none;
  for (unsigned i = 0, shown = 0; i < clang.getNumDiagnostics(unit_.get()) && shown < most_shown; ++i) {
    const std::unique_ptr<void, decltype(clang.disposeDiagnostic)> diagnostic(clang.getDiagnostic(unit_.get(), i),
                                                                              clang.disposeDiagnostic);
    const CXDiagnosticSeverity severity = clang.getDiagnosticSeverity(diagnostic.get());
    if (severity < CXDiagnostic_Error) continue;
    const CXSourceLocation place = clang.getDiagnosticLocation(diagnostic.get());
    Location location = location_of(place);
    const bool is_in_probes = location.line > last_line && location.file.ends_with(file_.path);
    if (severity != CXDiagnostic_Fatal && (is_in_probes || clang.Location_isInSystemHeader(place) != 0)) continue;

    if (location.file.empty()) location.file = file_.path;
    if (first) message += fmt::format("\n{}: ", to_string(location));
    message += printable(text_of(clang.getDiagnosticSpelling(diagnostic.get())));
    if (severity == CXDiagnostic_Fatal && message.ends_with("not found")) {
      message +=
          "\n  help: CUDA's headers need a toolkit, and a Windows host has no standard library; for any other, add its "
          "folder";
      setting = Setting::include_folder;
    }
    if (!first) first = std::move(location);
    ++shown;
  }
  return first ? std::optional(Error(ErrorCode::compile, message, *first, setting)) : std::nullopt;
}

Location location_of(CXSourceLocation location) {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  libclang().getExpansionLocation(location, &file, &line, &column, nullptr);
  return {text_of(libclang().getFileName(file)), line, column};
}

}  // namespace ptxsig
