# ptxsig_internal carries what the project's own code needs and its users do not.
add_library(ptxsig_internal INTERFACE)
target_compile_options(ptxsig_internal INTERFACE -Wall -Wextra -Wshadow -Wconversion $<$<BOOL:${PTXSIG_WERROR}>:-Werror>
                       # GCC 12 warns falsely inside std::string and std::optional.
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)

function(ptxsig_require_header variable header package)
  find_path(${variable} ${header} HINTS ${ARGN})
  if(NOT ${variable})
    message(FATAL_ERROR "ptxsig needs ${header}: install ${package}, or run tools/setup")
  endif()
  target_include_directories(ptxsig_internal SYSTEM INTERFACE "${${variable}}")
endfunction()

function(ptxsig_require_library variable name package)
  find_library(${variable} ${name})
  if(NOT ${variable})
    message(FATAL_ERROR "ptxsig needs lib${name}: install ${package}, or run tools/setup")
  endif()
endfunction()

# Version 19 is the one that the project is tested with.
file(GLOB llvm_includes /usr/lib/llvm-*/include)
list(SORT llvm_includes COMPARE NATURAL ORDER DESCENDING)
list(PREPEND llvm_includes /usr/lib/llvm-19/include)

ptxsig_require_header(PTXSIG_PEGTL_INCLUDE tao/pegtl.hpp tao-pegtl-dev)
ptxsig_require_header(PTXSIG_HIGHWAY_INCLUDE hwy/highway.h libhwy-dev)
ptxsig_require_header(PTXSIG_FMT_INCLUDE fmt/core.h libfmt-dev)
ptxsig_require_header(PTXSIG_SPDLOG_INCLUDE spdlog/logger.h libspdlog-dev)
ptxsig_require_header(PTXSIG_RAPIDJSON_INCLUDE rapidjson/document.h rapidjson-dev)
ptxsig_require_header(PTXSIG_DEMANGLE_INCLUDE llvm/Demangle/ItaniumDemangle.h llvm-19-dev ${llvm_includes})
ptxsig_require_header(PTXSIG_LIBCLANG_INCLUDE clang-c/Index.h libclang-19-dev ${llvm_includes})
ptxsig_require_header(PTXSIG_XXHASH_INCLUDE xxhash.h libxxhash-dev)
ptxsig_require_header(PTXSIG_ELF_INCLUDE gelf.h libelf-dev)
ptxsig_require_header(PTXSIG_ZSTD_INCLUDE zstd.h libzstd-dev)
ptxsig_require_header(PTXSIG_LZ4_INCLUDE lz4.h liblz4-dev)
ptxsig_require_header(PTXSIG_DEFLATE_INCLUDE libdeflate.h libdeflate-dev)
ptxsig_require_library(PTXSIG_DEFLATE_LIBRARY deflate libdeflate-dev)
ptxsig_require_library(PTXSIG_ELF_LIBRARY elf libelf-dev)
ptxsig_require_library(PTXSIG_ZSTD_LIBRARY zstd libzstd-dev)
ptxsig_require_library(PTXSIG_LZ4_LIBRARY lz4 liblz4-dev)
find_package(Threads REQUIRED)
set(PTXSIG_SYSTEM_LIBRARIES ${PTXSIG_ELF_LIBRARY} ${PTXSIG_ZSTD_LIBRARY} ${PTXSIG_LZ4_LIBRARY} ${PTXSIG_DEFLATE_LIBRARY}
                            Threads::Threads ${CMAKE_DL_LIBS})

# These libraries are compiled in from their headers, under names of our own, so that a program can have other versions.
target_compile_definitions(
  ptxsig_internal
  INTERFACE fmt=ptxsig_fmt
            spdlog=ptxsig_spdlog
            llvm=ptxsig_llvm
            hwy=ptxsig_hwy
            rapidjson=ptxsig_rapidjson
            TAO_PEGTL_NAMESPACE=ptxsig_pegtl
            SPDLOG_FMT_EXTERNAL
            PTXSIG_VERSION="${PROJECT_VERSION}")
