find_path(PTXSIG_CUPTI_INCLUDE cupti.h HINTS "${PTXSIG_CUDA_INCLUDE}" "${PTXSIG_CUDA_INCLUDE}/../extras/CUPTI/include")
if(NOT PTXSIG_CUPTI_INCLUDE)
  return()
endif()

# The stand-in driver has the calls that the tracer follows, and leaves the rest to the plain one.
add_library(ptxsig_plain_driver SHARED ../driver/fake_driver.cpp)
add_library(ptxsig_traced_driver SHARED stand_in_driver.cpp)
add_library(ptxsig_fake_cupti SHARED stand_in_cupti.cpp)
target_link_libraries(ptxsig_traced_driver PRIVATE -Wl,--no-as-needed ptxsig_plain_driver ${CMAKE_DL_LIBS})
target_link_libraries(ptxsig_fake_cupti PRIVATE ptxsig_traced_driver)
foreach(target ptxsig_traced_driver ptxsig_fake_cupti)
  target_include_directories(${target} SYSTEM PRIVATE "${PTXSIG_CUDA_INCLUDE}" "${PTXSIG_CUPTI_INCLUDE}")
endforeach()
set_target_properties(ptxsig_traced_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/traced_driver")
set_target_properties(ptxsig_fake_cupti PROPERTIES OUTPUT_NAME cupti SOVERSION 13
                                                   LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fake_cupti")
