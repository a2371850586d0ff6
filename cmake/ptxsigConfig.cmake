include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/ptxsigTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/ptxsigGate.cmake")
