# `cross` and `cross-quick` run the conformance set, through the toolchain's emulator if it has one.
add_executable(same_bits EXCLUDE_FROM_ALL same_bits.c)
target_link_libraries(same_bits PRIVATE samebits_internal)
add_custom_target(cross COMMAND same_bits USES_TERMINAL)
add_custom_target(cross-quick COMMAND same_bits --quick USES_TERMINAL)
