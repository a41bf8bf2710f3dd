# What is installed besides the command, and the Debian package.
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/xtopo)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/xtopo TYPE INCLUDE)
foreach(library xtopo xtopo_static)
  install(TARGETS ${library} EXPORT ${library}-targets)
  install(EXPORT ${library}-targets NAMESPACE xtopo:: DESTINATION ${package_directory})
endforeach()
write_basic_package_version_file(xtopo-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES xtopo-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/xtopo-config-version.cmake
        DESTINATION ${package_directory})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(xtopo.pc.in xtopo.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/xtopo.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT PROJECT_IS_TOP_LEVEL OR NOT XTOPO_BUILD_COMMAND)
  return()
endif()
install(FILES ${PROJECT_SOURCE_DIR}/docs/xtopo.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion/xtopo.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME xtopo)
install(FILES completion/_xtopo DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES completion/xtopo.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC
        PATTERN CMakeLists.txt EXCLUDE PATTERN xtopo.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The xtopo project" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# A package that links the library accepts later releases too.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "graphviz, libhwloc-dev, libpugixml-dev, zlib1g-dev")
include(CPack)
