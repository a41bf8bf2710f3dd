# Somebody else's project. With XTOPO_URL it fetches xtopo; otherwise it finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(XTOPO_URL)
  include(FetchContent)
  FetchContent_Declare(xtopo GIT_REPOSITORY ${XTOPO_URL} GIT_TAG main)
  FetchContent_MakeAvailable(xtopo)
elseif(WITH_CXX)
  find_package(xtopo 0.2 REQUIRED COMPONENTS static)
else()
  find_package(xtopo 0.1 REQUIRED)  # A C project written for an earlier release still finds it.
endif()

add_executable(one_rank one_rank.c)
target_link_libraries(one_rank PRIVATE xtopo::xtopo)

if(WITH_CXX)
  enable_language(CXX)
  foreach(library xtopo xtopo_static)
    add_executable(with_${library} consumer.cpp)
    target_link_libraries(with_${library} PRIVATE xtopo::${library})
  endforeach()
endif()
