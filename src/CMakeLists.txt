# The engine: one set of objects, linked as a shared and as a static library.

# What code inside the project compiles with: private headers and SBI_HAVE_FORMATS (0 or 1).
add_library(samebits_private INTERFACE)
target_include_directories(samebits_private INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR} ${SAMEBITS_FORMAT_INCLUDES})
target_compile_definitions(samebits_private INTERFACE
  SBI_HAVE_FORMATS=$<BOOL:${SAMEBITS_HAVE_FORMATS}>)

file(GLOB sources CONFIGURE_DEPENDS */*.c gpu/drivers/*.c graph/*/*.c verify/cases/*.c
     verify/replays/*.c)
# These folders need other libraries. Each has a missing.c, which stands in for it where those are
# absent.
file(GLOB optional CONFIGURE_DEPENDS formats/*/*.c llm/loader/*.c verify/manifests/*.c
     verify/receipts/*.c)
if(SAMEBITS_HAVE_FORMATS)
  list(FILTER optional EXCLUDE REGEX "/missing\\.c$")
  add_custom_command(OUTPUT schema.pb-c.c schema.pb-c.h DEPENDS formats/onnx/schema.proto
    COMMAND ${SAMEBITS_PROTOC} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR}/formats/onnx schema.proto)
  list(APPEND optional schema.pb-c.c)
  file(GLOB schema_users formats/onnx/*.c)
  set_source_files_properties(${schema_users} PROPERTIES
    COMPILE_OPTIONS -isystem${CMAKE_CURRENT_BINARY_DIR})
else()
  list(FILTER optional INCLUDE REGEX "/missing\\.c$")
endif()
file(GLOB_RECURSE everything CONFIGURE_DEPENDS *.c *.h *.cl ${PROJECT_SOURCE_DIR}/include/*.h)
add_custom_command(OUTPUT embedded.c DEPENDS ${everything} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded.c
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_library(samebits_engine OBJECT ${sources} ${optional} embedded.c)
target_link_libraries(samebits_engine PRIVATE samebits_private)
set(objects $<TARGET_OBJECTS:samebits_engine>)

# The kernels are compiled once for each instruction set, with its flags and no others'.
file(GLOB kernel_sources CONFIGURE_DEPENDS cpu/kernels/*.c)
macro(add_instruction_set isa)
  add_library(samebits_${isa} OBJECT ${kernel_sources})
  target_link_libraries(samebits_${isa} PRIVATE samebits_private)
  target_compile_definitions(samebits_${isa} PRIVATE SBI_ISA=${isa} SBI_SIMD="cpu/simd/${isa}.h")
  target_compile_options(samebits_${isa} PRIVATE -fno-trapping-math ${ARGN})
  list(APPEND objects $<TARGET_OBJECTS:samebits_${isa}>)
endmacro()

add_instruction_set(portable)
if(SAMEBITS_X86_64)
  add_instruction_set(avx2 -mavx2 -mfma -mf16c)
  add_instruction_set(avx512 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
  set_source_files_properties(base/sha256_native.c PROPERTIES COMPILE_OPTIONS "-msha;-msse4.1")
elseif(SAMEBITS_AARCH64)
  add_instruction_set(neon)
  set_source_files_properties(base/sha256_native.c PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
endif()

function(add_engine library kind)
  add_library(${library} ${kind} ${objects})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME samebits)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS}
                        ${SAMEBITS_FORMAT_LIBRARIES})
endfunction()

add_engine(samebits_static STATIC)
# A wheel has no use for the shared library, and a static Jansson can't be linked into it.
if(NOT SKBUILD AND NOT SAMEBITS_PORT)
  add_engine(samebits SHARED)
  set_target_properties(samebits PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Sleeping workers are inside the library's code, so dlclose must not unmap it.
    target_link_options(samebits PRIVATE LINKER:-z,nodelete)
  endif()
endif()

# What the program, the bindings and the tests link.
add_library(samebits_internal INTERFACE)
target_link_libraries(samebits_internal INTERFACE samebits_private samebits_static)
