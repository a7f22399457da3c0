# Compiler settings for every target in the project.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The contract: the compiler fuses and reorders nothing by itself. src/base/fpmode.h refuses the
# fast-math flags that a compiler admits to; clang hides these, so they are switched off, and that
# hides -ffast-math itself from the header.
string(TOUPPER "CMAKE_C_FLAGS_${CMAKE_BUILD_TYPE}" typed_flags)
if("${CMAKE_C_FLAGS} ${${typed_flags}}" MATCHES "-ffast-math|-Ofast")
  message(FATAL_ERROR "samebits can't be built with -ffast-math or -Ofast: they change bits")
endif()
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  add_compile_options(-fno-associative-math -fno-reciprocal-math -fsigned-zeros -fhonor-nans
                      -fhonor-infinities -fdenormal-fp-math=ieee)
endif()
add_compile_options(-ffp-contract=off -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "s390" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-fexcess-precision=fast) # in ISO C it would compute floats as doubles
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
if(SAMEBITS_WERROR)
  add_compile_options(-Werror)
endif()
if(SAMEBITS_SANITIZE)
  add_compile_options(-fsanitize=${SAMEBITS_SANITIZE} -fno-sanitize-recover=all)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1") # with assertions; instrumented kernels compile slowly at -O3
  add_compile_definitions(SBI_ROLLED=1)
  add_link_options(-fsanitize=${SAMEBITS_SANITIZE})
endif()

# What the compiler targets, which under a cross or multilib build is not the host's processor.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" SAMEBITS_X86_64)
check_symbol_exists(__aarch64__ "" SAMEBITS_AARCH64)

# Systems that are not POSIX get what they lack of it from src/base/ports.
if(WIN32)
  set(SAMEBITS_PORT windows)
  # gcc does not align vectors on Windows' stack. mingw's own printf is C99's, but gcc would check
  # our formats against Microsoft's.
  add_compile_options(-Wa,-muse-unaligned-vector-move -Wno-format)
  add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "wasm32")
  set(SAMEBITS_PORT wasi)
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
endif()
if(SAMEBITS_PORT)
  set(ports ${PROJECT_SOURCE_DIR}/src/base/ports)
  include_directories(${ports}/${SAMEBITS_PORT} ${ports}/common)
  add_compile_options(-include ${ports}/${SAMEBITS_PORT}/port.h)
  add_compile_definitions(SBI_PORT=1)
endif()

if(SAMEBITS_PORT STREQUAL "wasi")
  add_library(Threads::Threads INTERFACE IMPORTED)
else()
  set(THREADS_PREFER_PTHREAD_FLAG ON)
  find_package(Threads REQUIRED)
endif()
include(GNUInstallDirs)
