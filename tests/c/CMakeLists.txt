# The C tests. NAME.c is a plain program that checks bits, and runs in cross builds too;
# test_NAME.c uses cmocka. Sweeps are shorter under sanitizers and emulators, and
# SAMEBITS_TEST_ALL=1 in the environment makes them longer.

# The oracle sees only the public headers. It is not what sanitizers are here to check.
file(GLOB oracle_sources CONFIGURE_DEPENDS ../oracle/*.c)
add_library(oracle STATIC ${oracle_sources})
target_include_directories(oracle PUBLIC ../oracle)
target_link_libraries(oracle PUBLIC samebits_static m)
if(SAMEBITS_SANITIZE)
  target_compile_options(oracle PRIVATE -fno-sanitize=all)
endif()

if(SAMEBITS_SANITIZE MATCHES "thread" OR CMAKE_CROSSCOMPILING_EMULATOR
   OR CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(slowness 8)
elseif(SAMEBITS_SANITIZE)
  set(slowness 2)
else()
  set(slowness 1)
endif()
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
list(FILTER support_sources EXCLUDE REGEX "/heap\\.c$")
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC TEST_SLOWNESS=${slowness})
target_link_libraries(test_support PUBLIC oracle samebits_internal Threads::Threads)

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
if(CMAKE_CROSSCOMPILING)
  message(STATUS "Cross build: leaving out the tests that need cmocka and MPFR")
  list(FILTER programs EXCLUDE REGEX "^test_")
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
  pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET mpfr)
endif()

foreach(source ${programs})
  string(REGEX REPLACE "^test_|\\.c$" "" name ${source})
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  if(source MATCHES "^test_")
    target_link_libraries(test_${name} PRIVATE PkgConfig::cmocka)
  endif()
  add_test(NAME ${name} COMMAND test_${name})
  # The limit only ends a test that hangs. ThreadSanitizer would end a forked child that starts
  # threads, and wait a second for the sleeping workers at each exit.
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200
                       ENVIRONMENT TSAN_OPTIONS=die_after_fork=0:atexit_sleep_ms=0)
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    set_tests_properties(${name} PROPERTIES LABELS emulated)
  endif()
endforeach()

add_executable(gpu_cover ../gpu/cover.c)
target_link_libraries(gpu_cover PRIVATE test_support)

if(NOT CMAKE_CROSSCOMPILING)
  target_link_libraries(test_accuracy PRIVATE PkgConfig::mpfr)
  target_link_libraries(test_functions PRIVATE PkgConfig::mpfr)
  target_link_libraries(test_pow PRIVATE PkgConfig::mpfr)
  set_tests_properties(functions PROPERTIES TIMEOUT 14400) # all 2^32 inputs, if asked for
  set_tests_properties(no_memory PROPERTIES COST 100) # the longest starts first
  foreach(name files memory no_memory onnx receipts tokenizer) # these watch the heap
    target_link_options(test_${name} PRIVATE LINKER:--wrap=malloc,--wrap=realloc,--wrap=free)
    target_sources(test_${name} PRIVATE support/heap.c)
  endforeach()
  target_link_options(test_files PRIVATE LINKER:--wrap=write,--wrap=fsync)
endif()

# A sanitized or cross-built library can't be linked by an ordinary program on this machine.
if(NOT CMAKE_CROSSCOMPILING AND NOT SAMEBITS_SANITIZE)
  find_program(SAMEBITS_TEST_CXX NAMES c++ g++ clang++ REQUIRED)
  add_test(NAME install COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh
           ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND} ${CMAKE_C_COMPILER} ${SAMEBITS_TEST_CXX})
endif()
