# One libFuzzer program for all the readers. Only their own code reports coverage, so that the search
# is not led into the kernels. A build of the tests compiles it too, but does not link it.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_readers OBJECT ${sources})
target_link_libraries(fuzz_readers PUBLIC samebits_internal Threads::Threads)

if(SAMEBITS_FUZZ)
  set(src ${PROJECT_SOURCE_DIR}/src)
  file(GLOB_RECURSE guided ${src}/formats/*.c ${src}/graph/*.c ${src}/llm/loader/*.c
       ${src}/verify/manifest.c ${src}/verify/manifests/*.c
       ${src}/verify/receipts/*.c)
  set_property(SOURCE ${guided} DIRECTORY ${src} APPEND PROPERTY COMPILE_OPTIONS
               -fsanitize=fuzzer-no-link -DSBI_FUZZING)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_readers)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer LINKER:--wrap=malloc,--wrap=realloc)
  set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
