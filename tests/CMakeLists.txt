find_package(GTest REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
include(GoogleTest)

add_library(ptxsig_testing INTERFACE)
target_include_directories(ptxsig_testing INTERFACE . "${PROJECT_SOURCE_DIR}/lib/src")
target_compile_definitions(ptxsig_testing INTERFACE PTXSIG_CORPUS="${PROJECT_SOURCE_DIR}/corpus")
target_compile_options(ptxsig_testing INTERFACE -O1)  # Tests take longer to optimise than to run.

function(ptxsig_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ptxsig_objects ptxsig_testing GTest::gmock_main)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS ptx/*.cpp cxx/*.cpp pack/*.cpp module/*.cpp contract/*.cpp)
ptxsig_add_tests(ptxsig_tests ${sources} fuzz/regression_test.cpp fuzz/targets.cpp)
target_link_libraries(ptxsig_tests PRIVATE rapidcheck)
gtest_discover_tests(ptxsig_tests DISCOVERY_MODE PRE_TEST)

# A stand-in for the driver, for what no real GPU can show and for machines that have none.
add_library(ptxsig_fake_driver SHARED driver/fake_driver.cpp)
set_target_properties(ptxsig_fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                                    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fake_driver")
# Its handles are integers, so like the real driver it must carry no C++ function types for UBSan to compare.
target_compile_options(ptxsig_fake_driver PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
ptxsig_add_tests(ptxsig_driver_tests driver/driver_test.cpp)
target_link_libraries(ptxsig_driver_tests PRIVATE ptxsig_fake_driver)
gtest_discover_tests(ptxsig_driver_tests DISCOVERY_MODE PRE_TEST)

find_path(PTXSIG_CUDA_INCLUDE cuda.h HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES include)
if(PTXSIG_CUDA_INCLUDE)
  ptxsig_add_tests(ptxsig_gpu_tests driver/echo_test.cpp driver/gpu_test.cpp)
  target_include_directories(ptxsig_gpu_tests SYSTEM PRIVATE "${PTXSIG_CUDA_INCLUDE}")
  gtest_discover_tests(ptxsig_gpu_tests DISCOVERY_MODE PRE_TEST)
  add_subdirectory(trace)
else()
  add_test(NAME Gpu.NeedsTheCudaToolkit COMMAND "${CMAKE_COMMAND}" -E echo "skipped: cuda.h was not found")
  set_tests_properties(Gpu.NeedsTheCudaToolkit PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()

add_executable(ptxsig_c_test c/api_test.c)
set_target_properties(ptxsig_c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(ptxsig_c_test PRIVATE -Wall -Wextra -Werror -pedantic)
target_link_libraries(ptxsig_c_test PRIVATE ptxsig::ptxsig)
add_test(NAME C.Api COMMAND ptxsig_c_test "${PROJECT_SOURCE_DIR}/corpus")

if(PTXSIG_BUILD_COMMAND)
  file(GLOB corpus_ptx CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/corpus/*.ptx")
  ptxsig_add_gate(corpus-gate LOCK "${PROJECT_SOURCE_DIR}/corpus/ptxsig.lock" FILES ${corpus_ptx})
endif()
