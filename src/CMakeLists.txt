find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(XTOPO_HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)
# Only the headers: the runtime is loaded at run time, and find_package(hip) would need hipcc.
find_path(XTOPO_HIP_INCLUDE_DIR hip/hip_runtime_api.h REQUIRED
          HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)

add_library(xtopo_hip_headers INTERFACE)
target_include_directories(xtopo_hip_headers SYSTEM INTERFACE ${XTOPO_HIP_INCLUDE_DIR})
target_compile_definitions(xtopo_hip_headers INTERFACE __HIP_PLATFORM_AMD__)

file(GLOB library_sources CONFIGURE_DEPENDS
     topo/*.cpp xml/*.cpp discover/*.cpp graph/*.cpp plan/*.cpp check/*.cpp api/*.cpp)
add_library(xtopo_static STATIC ${library_sources})
target_include_directories(xtopo_static PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_link_libraries(xtopo_static PRIVATE pugixml::pugixml PkgConfig::XTOPO_HWLOC
                                           xtopo_hip_headers ${CMAKE_DL_LIBS})

# Every host must find the same plan, so arithmetic may not depend on the instruction set.
target_compile_options(xtopo_static PRIVATE -ffp-contract=off)

if(XTOPO_BUILD_COMMAND)
  # The stages that only the command uses.
  find_package(LibArchive REQUIRED)
  find_package(nlohmann_json REQUIRED)
  file(GLOB command_sources CONFIGURE_DEPENDS capture/*.cpp export/*.cpp)
  add_library(xtopo_extras STATIC ${command_sources})
  target_include_directories(xtopo_extras PUBLIC .)
  target_compile_definitions(xtopo_extras PUBLIC XTOPO_VERSION="${PROJECT_VERSION}")
  target_link_libraries(xtopo_extras PUBLIC xtopo_static
                        PRIVATE LibArchive::LibArchive nlohmann_json::nlohmann_json pugixml::pugixml)
endif()
