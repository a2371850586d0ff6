# A framework that uses ptxsig. WAY says how it gets it, and FROM says from where.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(WAY STREQUAL find_package)
  find_package(ptxsig 0.1 REQUIRED)
elseif(WAY STREQUAL add_subdirectory)
  add_subdirectory("${FROM}" _deps/ptxsig-build)
else()
  include(FetchContent)
  FetchContent_Declare(ptxsig GIT_REPOSITORY "${FROM}" GIT_TAG main)
  FetchContent_MakeAvailable(ptxsig)
endif()

find_package(spdlog REQUIRED)
add_executable(with_cxx main.cpp)
target_link_libraries(with_cxx PRIVATE ptxsig::ptxsig spdlog::spdlog)
target_compile_options(with_cxx PRIVATE -Wall -Wextra -Werror -fno-rtti)

if(WITH_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 80)
  enable_language(CUDA)
  add_executable(with_nvcc main.cu)
  target_link_libraries(with_nvcc PRIVATE ptxsig::ptxsig)
  # Older CMake releases do not know how to ask nvcc for C++20.
  target_compile_options(with_nvcc PRIVATE -std=c++20)
endif()

if(TARGET ptxsig::command)
  enable_testing()
  ptxsig_add_gate(kernels LOCK "${CMAKE_BINARY_DIR}/k.lock" FILES "${CMAKE_BINARY_DIR}/k.ptx")
endif()
