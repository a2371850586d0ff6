# Finds the dependencies, and names all that are missing in one message.

# ptxsig_internal carries what the project's own code needs and its users do not.
add_library(ptxsig_internal INTERFACE)
target_compile_options(ptxsig_internal INTERFACE -Wall -Wextra -Wshadow -Wconversion $<$<BOOL:${PTXSIG_WERROR}>:-Werror>
                       # GCC 12 warns falsely inside std::string and std::optional.
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>)
set(missing "")
set(llvm_folders "")

# A library that is compiled in from its headers, even where its target would link one.
macro(ptxsig_use_package_headers package version target debian_package)
  if(NOT TARGET ${target})
    find_package(${package} ${version} CONFIG QUIET)
  endif()
  if(TARGET ${target})
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    target_include_directories(ptxsig_internal SYSTEM INTERFACE ${folders})
  else()
    list(APPEND missing "${package} ${version} or later (${debian_package})")
  endif()
endmacro()

# The version in a header's macros, of which `prefix` is followed by _MAJOR and _MINOR.
function(ptxsig_read_version header prefix result)
  set(numbers "")
  if(EXISTS "${header}")
    file(STRINGS "${header}" numbers REGEX "^#define[ \t]+${prefix}_(MAJOR|MINOR)[ \t]")
    list(TRANSFORM numbers REPLACE "^#define[ \t]+[A-Z0-9_]+[ \t]+([0-9]+).*" "\\1")
  endif()
  list(JOIN numbers . version)
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# A library whose lowest version has no CMake package.
macro(ptxsig_find_header name version header prefix debian_package)
  find_path(PTXSIG_${name}_INCLUDE ${header})
  ptxsig_read_version("${PTXSIG_${name}_INCLUDE}/${header}" ${prefix} found_version)
  if(found_version VERSION_LESS ${version})
    list(APPEND missing "${name} ${version} or later (${debian_package})")
    unset(PTXSIG_${name}_INCLUDE CACHE)
  else()
    target_include_directories(ptxsig_internal SYSTEM INTERFACE "${PTXSIG_${name}_INCLUDE}")
  endif()
endmacro()

ptxsig_use_package_headers(pegtl 3.2 taocpp::pegtl tao-pegtl-dev)
ptxsig_use_package_headers(hwy 1.0.3 hwy::hwy libhwy-dev)
ptxsig_use_package_headers(fmt 9.1 fmt::fmt-header-only libfmt-dev)
ptxsig_use_package_headers(spdlog 1.10 spdlog::spdlog_header_only libspdlog-dev)
if(PTXSIG_BUILD_COMMAND)
  ptxsig_use_package_headers(CLI11 2.1 CLI11::CLI11 libcli11-dev)
endif()
ptxsig_find_header(xxhash 0.8 xxhash.h XXH_VERSION libxxhash-dev)
ptxsig_find_header(lz4 1.9 lz4.h LZ4_VERSION liblz4-dev)
ptxsig_find_header(libdeflate 1.14 libdeflate.h LIBDEFLATE_VERSION libdeflate-dev)

find_package(RapidJSON 1.1 CONFIG QUIET)
if(RapidJSON_FOUND)
  target_include_directories(ptxsig_internal SYSTEM INTERFACE ${RAPIDJSON_INCLUDE_DIRS} ${RapidJSON_INCLUDE_DIRS})
else()
  list(APPEND missing "RapidJSON 1.1 or later (rapidjson-dev)")
endif()

find_package(zstd 1.5 CONFIG QUIET)
if(NOT zstd_FOUND)
  list(APPEND missing "zstd 1.5 or later (libzstd-dev)")
endif()

# LLVM's own package would bring in all its targets and its own zstd, for the sake of one header.
set(oldest_llvm 18)
set(newest_llvm 22)
foreach(version RANGE ${oldest_llvm} ${newest_llvm})
  list(PREPEND llvm_folders /usr/lib/llvm-${version}/include /usr/lib64/llvm${version}/include)
endforeach()
find_path(PTXSIG_LLVM_INCLUDE llvm/Demangle/ItaniumDemangle.h PATHS ${llvm_folders})
ptxsig_read_version("${PTXSIG_LLVM_INCLUDE}/llvm/Config/llvm-config.h" LLVM_VERSION llvm_version)
string(REGEX REPLACE "\\..*" "" llvm_major "${llvm_version}")
if(llvm_major GREATER_EQUAL oldest_llvm AND llvm_major LESS_EQUAL newest_llvm)
  target_include_directories(ptxsig_internal SYSTEM INTERFACE "${PTXSIG_LLVM_INCLUDE}")
else()
  list(APPEND missing "the headers of LLVM ${oldest_llvm} to ${newest_llvm} (llvm-19-dev), or their folder in PTXSIG_LLVM_INCLUDE")
  unset(PTXSIG_LLVM_INCLUDE CACHE)
endif()

if(missing)
  list(JOIN missing "\n  " lines)
  message(FATAL_ERROR "ptxsig needs these, which tools/setup installs on Debian and Ubuntu:\n  ${lines}")
endif()

if(PTXSIG_USE_LIBCLANG)
  find_path(PTXSIG_LIBCLANG_INCLUDE clang-c/Index.h HINTS "${PTXSIG_LLVM_INCLUDE}" ${llvm_folders})
endif()
if(PTXSIG_USE_LIBCLANG AND PTXSIG_LIBCLANG_INCLUDE)
  set(PTXSIG_HAS_LIBCLANG ON)
  target_include_directories(ptxsig_internal SYSTEM INTERFACE "${PTXSIG_LIBCLANG_INCLUDE}")
else()
  message(STATUS "ptxsig is built without libclang (libclang-19-dev), so it will read no C or C++ headers")
endif()

find_library(PTXSIG_LZ4_LIBRARY lz4 REQUIRED)
find_library(PTXSIG_DEFLATE_LIBRARY deflate REQUIRED)
find_package(Threads REQUIRED)
set(zstd_target zstd::libzstd_shared)
if(NOT TARGET ${zstd_target})
  set(zstd_target zstd::libzstd_static)
endif()
set(PTXSIG_COMPRESSION_LIBRARIES ${zstd_target} ${PTXSIG_LZ4_LIBRARY} ${PTXSIG_DEFLATE_LIBRARY})
set(PTXSIG_SYSTEM_LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})

# With each library's own setting for it, its symbols get a namespace that a program's other version does not have.
target_compile_definitions(
  ptxsig_internal
  INTERFACE "FMT_BEGIN_NAMESPACE=namespace fmt { inline namespace ptxsig_copy {"
            "FMT_END_NAMESPACE=}}"
            RAPIDJSON_NAMESPACE=ptxsig_rapidjson
            TAO_PEGTL_NAMESPACE=ptxsig_pegtl
            PTXSIG_VERSION="${PROJECT_VERSION}")
