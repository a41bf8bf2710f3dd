set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(samples ${PROJECT_SOURCE_DIR}/topo_files)

add_executable(one_rank one_rank.c)
target_link_libraries(one_rank PRIVATE xtopo::xtopo)
add_test(NAME Example.OneRank COMMAND one_rank ${samples}/mi300x-spx.xml)
set_tests_properties(Example.OneRank PROPERTIES PASS_REGULAR_EXPRESSION "NIC 0 by PXB at 48 GB/s")

# A degraded host: the MI300X sample, with a dead XGMI link between its first two GPUs and its first
# NIC at half speed.
function(replace_first variable old new)
  string(FIND "${${variable}}" "${old}" start)
  if(start EQUAL -1)
    message(FATAL_ERROR "The sample no longer has ${old}")
  endif()
  string(LENGTH "${old}" length)
  math(EXPR end "${start} + ${length}")
  string(SUBSTRING "${${variable}}" 0 ${start} before)
  string(SUBSTRING "${${variable}}" ${end} -1 after)
  set(${variable} "${before}${new}${after}" PARENT_SCOPE)
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${samples}/mi300x-spx.xml)
file(READ ${samples}/mi300x-spx.xml xml)
foreach(bus 15 25)
  replace_first(xml "<xgmi target=\"0000:${bus}:00.0\" count=\"1\" tclass=\"0x120000\" fabric_supported=\"0\"/>" "")
endforeach()
replace_first(xml "speed=\"400000\"" "speed=\"200000\"")
set(degraded ${CMAKE_CURRENT_BINARY_DIR}/mi300x-degraded.xml)
file(WRITE ${degraded} "${xml}")

# A host whose sixth NIC has a quarter of its speed, and a tray of another pod.
file(READ ${samples}/mi300x-spx.xml xml)
string(REGEX REPLACE "(name=\"mlx5_5\"[^>]* speed=)\"400000\"" "\\1\"100000\"" xml "${xml}")
set(slow_nic ${CMAKE_CURRENT_BINARY_DIR}/mi300x-slow-nic.xml)
file(WRITE ${slow_nic} "${xml}")
file(READ ${samples}/mi455x-tray.xml xml)
string(REPLACE "uuidLow=\"0xff" "uuidLow=\"0xfe" xml "${xml}")
set(other_pod ${CMAKE_CURRENT_BINARY_DIR}/mi455x-other-pod.xml)
file(WRITE ${other_pod} "${xml}")
string(REGEX REPLACE "<net [^>]*>" "" xml "${xml}")
set(no_nic ${CMAKE_CURRENT_BINARY_DIR}/mi455x-no-nic.xml)
file(WRITE ${no_nic} "${xml}")

# The jobs that both clients run: each host's file and number of ranks.
set(jobs OneHost LikeHosts UnlikeHosts PartitionedHosts DegradedHosts AFaultyFleet APod TwoPods)
set(LikeHosts mi300x-spx.xml 8 mi300x-spx.xml 8)
set(UnlikeHosts mi300x-spx.xml 8 mi250x.xml 6 pcie-only.xml 3)
set(PartitionedHosts mi300x-dpx.xml 8 mi300x-dpx.xml 8)
set(OneHost mi300x-dpx.xml 16)
set(DegradedHosts mi300x-spx.xml 8 ${degraded} 8)
set(AFaultyFleet ${slow_nic} 8 mi300x-link-down.xml 8 ${degraded} 8)
set(APod gfx1250-dpx.xml 8 gfx1250-dpx.xml 8)
set(TwoPods mi455x-tray.xml 4 ${other_pod} 4 mi455x-tray.xml 4 ${other_pod} 4)

# Open MPI, on this machine only: shared memory between ranks, and loopback to start them.
set(environment OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated OMPI_MCA_mpi_yield_when_idle=1
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)

# The clients check themselves, and print `expected` only once every check has passed.
function(add_client_test name expected)
  add_test(NAME Example.${name} WORKING_DIRECTORY ${samples} COMMAND ${ARGN})
  set_tests_properties(Example.${name} PROPERTIES ENVIRONMENT "${environment}" RUN_SERIAL ON TIMEOUT 120
                       PASS_REGULAR_EXPRESSION "${expected}" FAIL_REGULAR_EXPRESSION "error: ")
endfunction()

function(skip_client name package)
  message(WARNING "The ${name} example is not built: it needs ${package}")
  add_test(NAME Example.${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: it needs ${package}")
  set_tests_properties(Example.${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

add_library(example_common STATIC common.c)
target_link_libraries(example_common PUBLIC xtopo::xtopo)

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND)
  add_executable(all_reduce all_reduce.c mpi_collectives.c mpi_job.c)
  target_link_libraries(all_reduce PRIVATE example_common MPI::MPI_C)
  set(mpirun ${MPIEXEC_EXECUTABLE} --oversubscribe)
  foreach(job ${jobs})
    set(sum ${${job}})
    list(FILTER sum INCLUDE REGEX "^[0-9]+$")
    list(JOIN sum + sum)
    math(EXPR ranks ${sum})
    add_client_test(MpiOn${job} "All results are right" ${mpirun} -n ${ranks} $<TARGET_FILE:all_reduce> ${${job}})
  endforeach()

  add_client_test(MpiWithRelays "through a relay: 3.*All results are right" ${mpirun} -n 8
                  env NCCL_PXN_DISABLE=0 $<TARGET_FILE:all_reduce> mi300x-spx.xml 4 mi300x-spx.xml 4)
  add_client_test(MpiWithATrayThatHasNoNic "All results are right" ${mpirun} -n 16
                  $<TARGET_FILE:all_reduce> mi455x-tray.xml 4 mi455x-tray.xml 4 ${other_pod} 4 ${no_nic} 4)

  # In rank order, a ring would enter each leaf twice, and the first spine too.
  set(hosts)
  set(launches)
  foreach(address spine1.leaf1.a spine2.leaf3.b spine1.leaf2.c spine1.leaf1.d spine2.leaf3.e spine1.leaf2.f)
    list(APPEND hosts mi300x-spx.xml 2)
    list(APPEND launches : -n 2 env SLURM_TOPOLOGY_ADDR=core.${address} $<TARGET_FILE:all_reduce> HOSTS)
  endforeach()
  list(POP_FRONT launches)
  string(REPLACE HOSTS "${hosts}" launches "${launches}")
  add_client_test(MpiOnShuffledHosts "No ring enters a switch twice.*All results are right. Hosts: 6,"
                  ${mpirun} ${launches})
else()
  skip_client(Mpi libopenmpi-dev)
endif()

find_package(Gloo CONFIG QUIET)
if(Gloo_FOUND)
  find_package(Threads REQUIRED)
  add_executable(gloo_all_reduce gloo_all_reduce.cpp)
  target_link_libraries(gloo_all_reduce PRIVATE example_common gloo Threads::Threads)
  foreach(job ${jobs})
    add_client_test(GlooOn${job} "All results are right" gloo_all_reduce ${${job}})
  endforeach()
else()
  skip_client(Gloo libgloo-dev)
endif()
