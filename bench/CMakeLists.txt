# The yardsticks measure this machine, so unlike the library they are built for it alone.
add_library(yardsticks MODULE yardsticks.c)
target_link_libraries(yardsticks PRIVATE samebits_internal)
target_compile_options(yardsticks PRIVATE -march=native)

add_executable(php_calls php/calls.c)
target_link_libraries(php_calls PRIVATE samebits_static)
