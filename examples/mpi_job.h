/* An MPI job that is set up through xtopo, and that counts the bytes between each pair of ranks. */
#ifndef EXAMPLES_MPI_JOB_H
#define EXAMPLES_MPI_JOB_H

#include <xtopo/xtopo.h>

typedef struct Job {
  int rank;
  int ranks;
  xtopo_comm* comm;
  xtopo_comm* domain; /* This rank's domain, as a job of its own. */
  xtopo_summary summary;
  xtopo_flow* flows; /* What this rank has sent, and what it has received from other domains. */
  int flow_count;
} Job;

/* Every rank calls these. */
Job start_job(int argc, char** argv);
void end_job(Job* job);

/* `nic` is this rank's, and matters only if the peer is in another domain. */
void count_sent(Job* job, int to, int nic, int values);
void count_received(Job* job, int from, int nic, int values);

/* How long the job's busiest wire takes, in the model, to carry what was counted since the last
 * call. Every rank calls this. */
double take_wire_us(Job* job);

#endif
