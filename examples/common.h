/* What the MPI and Gloo examples share: simulated hosts, and holding traffic against a rating. */
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <stddef.h>
#include <xtopo/xtopo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Prints the message and ends the process. The next three call it if something is wrong. */
void fail(const char* message);
void require(int holds, const char* message);
void check(xtopo_result result);
void* allocate(size_t count, size_t size);

/* The arguments give each host's file and its number of ranks: FILE RANKS [FILE RANKS]... */
int ranks_in_arguments(int argc, char** argv);
/* Every rank calls this, and takes one GPU of its host. Rank 0 prints the findings. */
xtopo_comm* join_simulated_hosts(xtopo_group group, int argc, char** argv);

int domain_of(const xtopo_comm* comm, int rank);

/* Prints what the wires allow and what xtopo rated, and ends the process if they disagree.
 * `bytes` is one rank's buffer, and `wire_us` the longest xtopo_time_flows of any domain. */
void compare_rings_with_rating(const xtopo_comm* comm, double bytes, double wire_us);
void compare_trees_with_rating(const xtopo_comm* comm, double bytes, double wire_us);

#ifdef __cplusplus
}
#endif

#endif
