find_package(CLI11 REQUIRED)

set(samples ${CMAKE_INSTALL_DATADIR}/xtopo/topo_files)
file(RELATIVE_PATH samples_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/xtopo/topo_files)

add_library(xtopo_arguments OBJECT)
xtopo_add_folders(xtopo_arguments *.cpp .)
target_compile_definitions(xtopo_arguments PRIVATE XTOPO_SAMPLES_FROM_BIN="${samples_from_bin}")
target_link_libraries(xtopo_arguments PRIVATE xtopo_extras CLI11::CLI11)

# Optimising the parser of arguments takes long, and gains nothing.
target_compile_options(xtopo_arguments PRIVATE -O0)

# The linker keeps the first copy of a template's code, so the library's optimised copies go first.
add_executable(xtopo_command $<TARGET_OBJECTS:xtopo_objects> $<TARGET_OBJECTS:xtopo_arguments>)
set_target_properties(xtopo_command PROPERTIES OUTPUT_NAME xtopo)
target_link_libraries(xtopo_command PRIVATE xtopo_extras CLI11::CLI11)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/xtopo)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/topo_files ${PROJECT_BINARY_DIR}/share/xtopo/topo_files SYMBOLIC)

install(TARGETS xtopo_command)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/topo_files/ DESTINATION ${samples})
