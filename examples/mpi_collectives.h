/* Collectives made of MPI's sends and receives, between the peers that xtopo names. Every rank
 * calls them, with a `count` that is a multiple of the job's ranks. */
#ifndef EXAMPLES_MPI_COLLECTIVES_H
#define EXAMPLES_MPI_COLLECTIVES_H

#include "mpi_job.h"

/* This client's hierarchical all-reduce uses no relay, so it needs a NIC for every rank. All ranks
 * call this together. */
int can_run(const Job* job, xtopo_algorithm algorithm);

/* Sums `data` over the ranks, in place. A direct all-reduce uses all_to_all's channels. */
void all_reduce(Job* job, xtopo_algorithm algorithm, int channels, long* data, int count);

/* The nth block of `in` goes to rank n, and the nth of `out` comes from it. */
void all_to_all(Job* job, long* in, long* out, int count);

#endif
