# The samebits program. It is linked statically to the engine, so it runs from any folder.
file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c)
add_executable(samebits_cli ${sources})
target_include_directories(samebits_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(samebits_cli PRIVATE samebits_internal)
set_target_properties(samebits_cli PROPERTIES
  OUTPUT_NAME samebits RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(SKBUILD)
  install(TARGETS samebits_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS samebits_cli RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
endif()
