# The thread tests, with the few files that they need besides the library. C++ is enabled only here,
# so that the parent remains a project that is all C.
project(threads CXX)
find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

set(sources test/api/threads.cpp test/support/sim_host.cpp test/support/sim_job.cpp test/support/sim_machines.cpp
            tools/capture/memory_source.cpp)
list(TRANSFORM sources PREPEND ${checkout}/)
add_executable(thread_tests ${sources})
target_compile_features(thread_tests PRIVATE cxx_std_20)
target_include_directories(thread_tests PRIVATE ${checkout}/src ${checkout}/test ${checkout}/tools)
target_compile_definitions(thread_tests PRIVATE XTOPO_SOURCE="${checkout}")
target_link_libraries(thread_tests PRIVATE xtopo::xtopo_static GTest::gtest_main Threads::Threads)
