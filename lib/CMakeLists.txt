file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp c/*.cpp)
if(PTXSIG_HAS_LIBCLANG)
  list(FILTER sources EXCLUDE REGEX "/libclang/left_out.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/toolchain/libclang/[a-z_]+.cpp$")
  list(APPEND sources "${CMAKE_CURRENT_SOURCE_DIR}/src/toolchain/libclang/left_out.cpp")
endif()

# The command, the tests and the Python extension link these objects directly. Only the tests get to see src/.
add_library(ptxsig_objects OBJECT ${sources})
target_include_directories(ptxsig_objects PUBLIC include PRIVATE src)
target_link_libraries(ptxsig_objects PUBLIC ptxsig_internal ${PTXSIG_COMPRESSION_LIBRARIES} ${PTXSIG_SYSTEM_LIBRARIES})
target_compile_options(ptxsig_objects PRIVATE -fno-semantic-interposition -ffunction-sections -fdata-sections)
set_target_properties(ptxsig_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                VISIBILITY_INLINES_HIDDEN ON)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS src/*.hpp include/*.hpp)
set(layer_check "${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake")
add_custom_command(
  OUTPUT layers.checked
  COMMAND "${CMAKE_COMMAND}" "-DLIBRARY=${CMAKE_CURRENT_SOURCE_DIR}" -P "${layer_check}"
  COMMAND "${CMAKE_COMMAND}" -E touch layers.checked
  DEPENDS ${sources} ${headers} "${layer_check}"
  COMMENT "Checking the order of the layers")
add_custom_target(ptxsig_layers DEPENDS layers.checked)
add_dependencies(ptxsig_objects ptxsig_layers)

add_library(ptxsig $<TARGET_OBJECTS:ptxsig_objects>)
add_library(ptxsig::ptxsig ALIAS ptxsig)
target_include_directories(ptxsig INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                                            "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(ptxsig INTERFACE cxx_std_20)
# An installed static library has its users find the compression libraries; see ptxsigConfig.cmake.in.
target_link_libraries(ptxsig PRIVATE "$<BUILD_INTERFACE:${PTXSIG_COMPRESSION_LIBRARIES}>"
                                     $<INSTALL_INTERFACE:ptxsig::compression> ${PTXSIG_SYSTEM_LIBRARIES})
set_target_properties(ptxsig PROPERTIES LINKER_LANGUAGE CXX SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS)
  target_link_options(ptxsig PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:--gc-sections)
  # Not libgcc: an exception that leaves the library must meet the same unwinder in the program.
  target_link_options(ptxsig PRIVATE $<$<BOOL:${PTXSIG_NOTICES}>:-static-libstdc++>)
endif()

add_subdirectory(tracer)
if(PTXSIG_BUILD_PYTHON)
  add_subdirectory(python)
endif()
