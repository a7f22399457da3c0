# samebits._core. Outside pip, the build leaves an importable package in <build>/python.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/samebits)

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
Python_add_library(samebits_python MODULE ${sources})
target_link_libraries(samebits_python PRIVATE samebits_internal)

# The stable ABI is set by hand, since FindPython knows it only from CMake 3.26.
target_compile_definitions(samebits_python PRIVATE Py_LIMITED_API=0x030B0000)
set_target_properties(samebits_python PROPERTIES
  OUTPUT_NAME _core SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Another libsamebits in the process must not stand in for parts of this one.
  target_link_options(samebits_python PRIVATE LINKER:--exclude-libs,ALL)
  if(SAMEBITS_FORMAT_LIBRARIES MATCHES "libjansson\\.a")
    target_link_options(samebits_python PRIVATE LINKER:--wrap=stdin) # see src/jansson.c
  endif()
  # So that dlopen finds the NVRTC and cuBLAS that pip installs beside the package.
  set_target_properties(samebits_python PROPERTIES INSTALL_RPATH
    "$ORIGIN/../nvidia/cu13/lib;$ORIGIN/../nvidia/cuda_nvrtc/lib;$ORIGIN/../nvidia/cublas/lib")
endif()

if(SKBUILD)
  install(TARGETS samebits_python LIBRARY DESTINATION samebits)
  return()
endif()

# Links, so that an edit to a Python file needs no build.
file(GLOB_RECURSE old_links ${package}/*.py ${package}/*.pyi)
if(old_links)
  file(REMOVE ${old_links})
endif()
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/samebits
     samebits/*.py samebits/*.pyi samebits/*.typed)
foreach(module ${modules})
  get_filename_component(folder ${package}/${module} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/samebits/${module} ${package}/${module} SYMBOLIC)
endforeach()
