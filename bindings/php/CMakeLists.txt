# The PHP extension, as <build>/php/samebits.so. config.m4 builds the same target under phpize.
find_program(SAMEBITS_PHP_CONFIG php-config REQUIRED)
execute_process(COMMAND ${SAMEBITS_PHP_CONFIG} --includes OUTPUT_VARIABLE includes)
string(REGEX REPLACE "(^| )-I" ";" includes "${includes}")
string(STRIP "${includes}" includes)
if(NOT SAMEBITS_HAVE_FORMATS)
  message(FATAL_ERROR "The PHP extension needs SAMEBITS_FORMATS=ON")
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.c)
add_library(samebits_php MODULE ${sources})
target_include_directories(samebits_php SYSTEM PRIVATE ${includes} ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(samebits_php PRIVATE ZEND_ENABLE_STATIC_TSRMLS_CACHE=1)
# PHP's macros name each handler's parameters themselves, and its headers use GNU C.
target_compile_options(samebits_php PRIVATE -Wno-unused-parameter -Wno-shadow)
target_link_libraries(samebits_php PRIVATE samebits_internal)
set_target_properties(samebits_php PROPERTIES C_EXTENSIONS ON
  OUTPUT_NAME samebits PREFIX "" SUFFIX .so LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/php)
if(APPLE)
  target_link_options(samebits_php PRIVATE -undefined dynamic_lookup)
else()
  # It exports only its entry, and stays mapped while the pool's workers sleep in it.
  target_link_options(samebits_php PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
  target_compile_options(samebits_php PRIVATE -fno-plt) # each call into PHP saves a jump
endif()
