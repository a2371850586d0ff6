file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp c/*.cpp)

# The command, the tests and the Python extension link these objects directly. Only the tests get to see src/.
add_library(ptxsig_objects OBJECT ${sources})
target_include_directories(ptxsig_objects PUBLIC include PRIVATE src)
target_link_libraries(ptxsig_objects PUBLIC ptxsig_internal ${PTXSIG_SYSTEM_LIBRARIES})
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

# RapidJSON 1.1.0's document.h has an ill-formed member that is never used, and that clang rejects from version 19 on.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
  set_source_files_properties(
    src/checks/accept.cpp src/checks/lock/lock_reader.cpp src/checks/lock/type_reader.cpp src/support/stored_json.cpp
    src/toolchain/compile_commands.cpp src/formats/triton_metadata.cpp

    PROPERTIES COMPILE_OPTIONS "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20")
endif()

# It also compares a null pointer plus an offset before its first allocation.
if(PTXSIG_SANITIZE MATCHES undefined)
  set_property(SOURCE src/support/stored_json.cpp src/support/json_writer.cpp APPEND
               PROPERTY COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()

add_library(ptxsig $<TARGET_OBJECTS:ptxsig_objects>)
add_library(ptxsig::ptxsig ALIAS ptxsig)
target_include_directories(ptxsig INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                                            "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(ptxsig INTERFACE cxx_std_20)
target_link_libraries(ptxsig PRIVATE ${PTXSIG_SYSTEM_LIBRARIES})
set_target_properties(ptxsig PROPERTIES VERSION ${PROJECT_VERSION} LINKER_LANGUAGE CXX
                                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS)
  target_link_options(ptxsig PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINKER:--gc-sections)
endif()

add_subdirectory(tracer)
if(PTXSIG_BUILD_PYTHON)
  add_subdirectory(python)
endif()
