# The driver loads this into a traced program. From an archive it takes only the little of the library that it uses.
add_library(ptxsig_archive STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:ptxsig_objects>)
set_target_properties(ptxsig_archive PROPERTIES LINKER_LANGUAGE CXX)

add_library(ptxsig_trace MODULE callbacks.cpp connection.cpp injection.cpp loaded_code.cpp tracer.cpp)
target_include_directories(ptxsig_trace PRIVATE . ../include ../src)
target_link_libraries(ptxsig_trace PRIVATE ptxsig_archive ptxsig_internal Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(ptxsig_trace PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                    LINKER:--gc-sections LINKER:-z,nodelete ${PTXSIG_STATIC_RUNTIME})
# The command looks for it here, from its own folder.
set_target_properties(ptxsig_trace PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/ptxsig")
