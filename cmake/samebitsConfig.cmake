# Defines samebits::samebits (shared) and samebits::samebits_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/samebitsTargets.cmake)
