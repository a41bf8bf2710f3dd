# Somebody else's project. With FETCH it builds xtopo from source; otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer C)
get_filename_component(checkout ../.. ABSOLUTE)

if(FETCH)
  include(FetchContent)
  FetchContent_Declare(xtopo SOURCE_DIR ${checkout})
  FetchContent_MakeAvailable(xtopo)
  add_subdirectory(threads)
elseif(WITH_CXX)
  find_package(xtopo 0.3 REQUIRED COMPONENTS static)
else()
  find_package(xtopo 0.1 REQUIRED)  # A C project written for an earlier release still finds it.
endif()

add_executable(one_rank ${checkout}/examples/one_rank.c)
target_link_libraries(one_rank PRIVATE xtopo::xtopo)

if(WITH_CXX)
  enable_language(CXX)
  add_library(consumer OBJECT consumer.cpp)
  target_link_libraries(consumer PRIVATE xtopo::xtopo)
  foreach(library xtopo xtopo_static)
    add_executable(with_${library} $<TARGET_OBJECTS:consumer>)
    target_link_libraries(with_${library} PRIVATE xtopo::${library})
  endforeach()
endif()
