find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(XTOPO_HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)
# Only the headers: the runtime is loaded at run time, and find_package(hip) would need hipcc.
find_path(XTOPO_HIP_INCLUDE_DIR hip/hip_runtime_api.h REQUIRED
          HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)

add_library(xtopo_hip_headers INTERFACE)
target_include_directories(xtopo_hip_headers SYSTEM INTERFACE ${XTOPO_HIP_INCLUDE_DIR})
target_compile_definitions(xtopo_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

set(dependencies pugixml::pugixml PkgConfig::XTOPO_HWLOC ZLIB::ZLIB ${CMAKE_DL_LIBS})

# Compiled once, for both libraries. Only what a public header declares is visible.
add_library(xtopo_objects OBJECT)
xtopo_add_folders(xtopo_objects *.cpp base topo xml discover graph solve plan rccl predict job network exchange judge place api)
xtopo_precompile(xtopo_objects)
set_target_properties(xtopo_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(xtopo_objects PRIVATE ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(xtopo_objects PRIVATE XTOPO_VERSION="${PROJECT_VERSION}")
target_link_libraries(xtopo_objects PRIVATE ${dependencies} xtopo_hip_headers)
# Every host must find the same plan, so arithmetic may not depend on the instruction set.
target_compile_options(xtopo_objects PRIVATE -ffp-contract=off)
# A job calls most functions only a few times, so binding each on first use would be a tenth of its cost.
target_compile_options(xtopo_objects PRIVATE -fno-semantic-interposition -fno-plt)

# Under the sanitizers, optimising the library alone saves more time in tests than it costs to build.
target_compile_options(xtopo_objects PRIVATE ${XTOPO_LIBRARY_FLAGS})

add_library(xtopo SHARED $<TARGET_OBJECTS:xtopo_objects>)
add_library(xtopo_static STATIC $<TARGET_OBJECTS:xtopo_objects>)
foreach(library xtopo xtopo_static)
  add_library(xtopo::${library} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME xtopo)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # CMake refuses a C++ feature in a parent project that is all C.
  if(PROJECT_IS_TOP_LEVEL OR parent_uses_cxx)
    target_compile_features(${library} INTERFACE cxx_std_20)
  endif()
  target_link_libraries(${library} PRIVATE ${dependencies})
endforeach()
# The soname changes only if the C interface breaks, and scripts/abi checks that it does not.
configure_file(exports.map.in exports.map @ONLY)
set_target_properties(xtopo PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
target_link_options(xtopo PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map")
