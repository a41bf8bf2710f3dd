# Only `./dev fuzz` builds these. They are always declared, so that the linter has their flags.
find_package(pugixml REQUIRED)
foreach(target topology graph archive settings log results network)
  add_executable(fuzz_${target} EXCLUDE_FROM_ALL ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE xtopo_sim pugixml::pugixml)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_topology PRIVATE mutate_xml.cpp)
target_sources(fuzz_graph PRIVATE mutate_xml.cpp)
