set(PTXSIG_PYTHON_HEADERS "" CACHE STRING "For a release: the include/python3.N folders to build a module for")

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)

function(ptxsig_finish_module target)
  target_link_libraries(${target} PRIVATE ptxsig_objects)
  # A launch makes a dozen short calls into Python.
  target_compile_options(${target} PRIVATE -fno-plt)
  # Python needs only the entry point. Anything else exported could bind to another copy of the library.
  target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  if(SKBUILD)
    install(TARGETS ${target} DESTINATION .)
  endif()
endfunction()

if(PTXSIG_PYTHON_HEADERS)
  include(release_modules.cmake)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
ptxsig_finish_module(_native)

if(NOT SKBUILD)
  # build/python is an importable copy of the package, for tests and benchmarks.
  set(package "${PROJECT_BINARY_DIR}/python/ptxsig")
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(GLOB python_files CONFIGURE_DEPENDS ptxsig/*.py ptxsig/*.pyi)
  file(COPY ${python_files} DESTINATION "${package}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${python_files})
endif()
