# The Python extension. pip builds it through pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(XTOPO_PYTHON_LIBRARY xtopo_objects CACHE STRING
    "The path of a libxtopo.a built from these sources, to save compiling them again")

# nanobind's own sources get neither our warnings nor a compile command for the linter.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
nanobind_add_module(xtopo_python STABLE_ABI NB_SUPPRESS_WARNINGS
                    src/communicator.cpp src/host.cpp src/job.cpp src/module.cpp)
set_target_properties(xtopo_python PROPERTIES OUTPUT_NAME _core EXPORT_COMPILE_COMMANDS ON UNITY_BUILD ON)
target_compile_options(xtopo_python PRIVATE ${warnings})
target_include_directories(xtopo_python PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(xtopo_python PRIVATE ${XTOPO_PYTHON_LIBRARY} ${CMAKE_DL_LIBS})

# The wheel holds its own copy of each dependency. It exports none of their symbols, nor xtopo's, so
# they cannot clash with the copies that PyTorch or MPI has loaded.
foreach(name pugixml hwloc z)
  find_library(XTOPO_PYTHON_LIB_${name} NAMES lib${name}.a ${name} HINTS ${XTOPO_HWLOC_LIBRARY_DIRS} REQUIRED)
  if(NOT XTOPO_PYTHON_LIB_${name} MATCHES "\\.a$")
    message(WARNING "There is no lib${name}.a, so the wheel will need ${XTOPO_PYTHON_LIB_${name}} at run time.")
  endif()
  target_link_libraries(xtopo_python PRIVATE ${XTOPO_PYTHON_LIB_${name}})
endforeach()
target_link_options(xtopo_python PRIVATE LINKER:--as-needed
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map")

nanobind_add_stub(xtopo_python_stub MODULE _core OUTPUT _core.pyi DEPENDS xtopo_python
                  PYTHON_PATH $<TARGET_FILE_DIR:xtopo_python>)
if(SKBUILD)
  install(TARGETS xtopo_python LIBRARY DESTINATION xtopo COMPONENT python)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_core.pyi DESTINATION xtopo COMPONENT python)
endif()
