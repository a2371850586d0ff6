find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE ptxsig_objects)
# A launch makes a dozen short calls into Python.
target_compile_options(_native PRIVATE -fno-plt)
# Python needs only the entry point. Anything else exported could bind to another copy of the library.
target_link_options(_native PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

if(SKBUILD)
  install(TARGETS _native DESTINATION ptxsig COMPONENT python)
else()
  # build/python is an importable copy of the package, for tests and benchmarks.
  set(package "${PROJECT_BINARY_DIR}/python/ptxsig")
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
  file(GLOB python_files CONFIGURE_DEPENDS ptxsig/*.py ptxsig/*.pyi)
  file(COPY ${python_files} DESTINATION "${package}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${python_files})
endif()
