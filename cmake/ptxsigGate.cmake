# ptxsig_add_gate(<name> LOCK <file> FILES <file or folder>...
#                 [SOURCES <file>...] [ACCEPT <file>] [OPTIONS <argument>...] [DEPENDS <target>...])
#
# Adds the test <name>, which fails where FILES would break the callers of LOCK, and the target <name>-update, which
# writes LOCK again. Relative paths start at the current source folder. OPTIONS go to both commands.
function(ptxsig_add_gate name)
  cmake_parse_arguments(PARSE_ARGV 1 gate "" "LOCK;ACCEPT" "FILES;SOURCES;OPTIONS;DEPENDS")
  if(NOT gate_LOCK OR NOT gate_FILES OR gate_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: ptxsig_add_gate(<name> LOCK <file> FILES <file>... [SOURCES <file>...] "
                        "[ACCEPT <file>] [OPTIONS <argument>...] [DEPENDS <target>...])")
  endif()
  set(inputs ${gate_FILES} ${gate_OPTIONS})
  foreach(source IN LISTS gate_SOURCES)
    list(APPEND inputs --source "${source}")
  endforeach()
  set(accept)
  if(gate_ACCEPT)
    set(accept --accept "${gate_ACCEPT}")
  endif()

  add_test(NAME ${name} COMMAND ptxsig::command diff "${gate_LOCK}" ${inputs} ${accept}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS)
  add_custom_target(${name}-update COMMAND ptxsig::command snapshot ${inputs} -o "${gate_LOCK}"
                    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS VERBATIM)
  if(gate_DEPENDS)
    add_dependencies(${name}-update ${gate_DEPENDS})
  endif()
endfunction()
