# The libraries, headers, and the files through which pkg-config and find_package see them.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/samebits)

install(TARGETS samebits samebits_static EXPORT samebits)
install(DIRECTORY include/samebits DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT samebits NAMESPACE samebits:: FILE samebitsTargets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(samebitsConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/samebitsConfig.cmake ${PROJECT_BINARY_DIR}/samebitsConfigVersion.cmake
        DESTINATION ${package_dir})

# Paths are relative to the .pc file, so the prefix may be chosen or moved after the build.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(SAMEBITS_HAVE_FORMATS)
  set(pc_requires "jansson libpcre2-8 libutf8proc libprotobuf-c")
endif()
configure_file(cmake/samebits.pc.in samebits.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/samebits.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
