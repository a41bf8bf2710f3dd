set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(samples ${PROJECT_SOURCE_DIR}/topo_files)

add_executable(one_rank one_rank.c)
target_link_libraries(one_rank PRIVATE xtopo::xtopo)
add_test(NAME Example.OneRank COMMAND one_rank ${samples}/mi300x-spx.xml)
set_tests_properties(Example.OneRank PROPERTIES PASS_REGULAR_EXPRESSION "NIC 0 by PXB at 48 GB/s")

find_package(MPI COMPONENTS C)
if(NOT MPI_FOUND)
  return()
endif()
add_executable(all_reduce all_reduce.c)
target_link_libraries(all_reduce PRIVATE xtopo::xtopo MPI::MPI_C)

# Open MPI, on this machine only: shared memory between ranks, and loopback to start them.
set(environment OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated OMPI_MCA_mpi_yield_when_idle=1
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
function(add_mpi_test name hosts ranks)
  add_test(NAME Example.AllReduce${name} WORKING_DIRECTORY ${samples}
           COMMAND ${MPIEXEC_EXECUTABLE} --oversubscribe -n ${ranks} $<TARGET_FILE:all_reduce> ${ARGN})
  set_tests_properties(Example.AllReduce${name} PROPERTIES ENVIRONMENT "${environment}" RUN_SERIAL ON
                       TIMEOUT 120 PASS_REGULAR_EXPRESSION "All sums are right. Hosts: ${hosts},")
endfunction()
add_mpi_test(OnTwoHosts 2 16 mi300x-spx.xml 8 mi300x-spx.xml 8)
add_mpi_test(InDpx 1 16 mi300x-dpx.xml 16)
add_mpi_test(OnUnequalHosts 3 17 mi300x-spx.xml 8 mi250x.xml 6 pcie-only.xml 3)
add_mpi_test(InAPod 2 16 gfx1250-dpx.xml 8 gfx1250-dpx.xml 8)
