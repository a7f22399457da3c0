add_executable(example_matmul matmul.c)
target_link_libraries(example_matmul PRIVATE samebits)
add_executable(example_transformer transformer.c)
target_link_libraries(example_transformer PRIVATE samebits)
add_executable(example_embed embed.c)
target_link_libraries(example_embed PRIVATE samebits)

# The C example and the program must agree on the same matrices.
add_test(NAME example_matmul WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND sh -ec
  "ours=$(\"$0\" | tail -n 1); test -n \"$ours\"; test \"$ours\" = \"$(\"$1\" matmul a.csv b.csv)\""
  $<TARGET_FILE:example_matmul> $<TARGET_FILE:samebits_cli>)
