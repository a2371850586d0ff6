# ptxsig_add_bindings(<name> LANGUAGE <language> OUTPUT <file> FILES <file or folder>...
#                     [SOURCES <file>...] [OPTIONS <argument>...] [DEPENDS <target>...])
#
# Adds the target <name>, which writes OUTPUT where it is stale. It runs in every build, since only ptxsig knows which
# headers count; its compile cache makes that quick. OUTPUT starts at the current binary folder, and other paths at the
# source folder.
function(ptxsig_add_bindings name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "LANGUAGE;OUTPUT" "FILES;SOURCES;OPTIONS;DEPENDS")
  if(NOT given_LANGUAGE OR NOT given_OUTPUT OR NOT given_FILES OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: ptxsig_add_bindings(<name> LANGUAGE <language> OUTPUT <file> FILES <file>... "
                        "[SOURCES <file>...] [OPTIONS <argument>...] [DEPENDS <target>...])")
  endif()
  set(inputs ${given_FILES} ${given_OPTIONS})
  foreach(source IN LISTS given_SOURCES)
    list(APPEND inputs --source "${source}")
  endforeach()
  cmake_path(ABSOLUTE_PATH given_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  cmake_path(GET given_OUTPUT PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")

  add_custom_target(${name} ALL COMMAND ptxsig::command bindings ${inputs} --lang ${given_LANGUAGE} -o "${given_OUTPUT}"
                    BYPRODUCTS "${given_OUTPUT}" WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" COMMAND_EXPAND_LISTS VERBATIM)
  if(given_DEPENDS)
    add_dependencies(${name} ${given_DEPENDS})
  endif()
endfunction()
