#include "mpi_job.h"

#include <mpi.h>
#include <stdlib.h>

#include "common.h"

static int all_gather(void* context, const int* ranks, int count, const void* send, void* receive,
                      size_t bytes) {
  (void)context;
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm some = MPI_COMM_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, count, ranks, &group);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &some);
  const int status = MPI_Allgather(send, (int)bytes, MPI_BYTE, receive, (int)bytes, MPI_BYTE, some);
  MPI_Comm_free(&some);
  MPI_Group_free(&group);
  MPI_Group_free(&world);
  return status;
}

Job start_job(int argc, char** argv) {
  Job job = {.summary = {.size = sizeof job.summary}};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
  const xtopo_group group = {
      .size = sizeof group, .rank = job.rank, .ranks = job.ranks, .all_gather = all_gather};
  job.comm = join_simulated_hosts(group, argc, argv);
  check(xtopo_get_summary(job.comm, &job.summary));
  check(xtopo_split_by_colour(job.comm, &group, domain_of(job.comm, job.rank), 0, &job.domain));
  return job;
}

void end_job(Job* job) {
  free(job->flows);
  xtopo_destroy(job->domain);
  xtopo_destroy(job->comm);
  MPI_Finalize();
}

static void count(Job* job, int from, int to, int nic, int values) {
  int i = 0;
  while (i < job->flow_count &&
         (job->flows[i].from != from || job->flows[i].to != to || job->flows[i].nic != nic))
    ++i;
  if (i == job->flow_count) {
    xtopo_flow* flows = realloc(job->flows, ++job->flow_count * sizeof *flows);
    if (flows == NULL) abort();
    flows[i] = (xtopo_flow){.size = sizeof *flows, .from = from, .to = to, .nic = nic};
    job->flows = flows;
  }
  job->flows[i].bytes += (double)values * sizeof(long);
}

static int is_far(const Job* job, int peer) {
  return domain_of(job->comm, peer) != domain_of(job->comm, job->rank);
}

void count_sent(Job* job, int to, int nic, int values) {
  if (to != job->rank) count(job, job->rank, to, is_far(job, to) ? nic : XTOPO_NONE, values);
}

void count_received(Job* job, int from, int nic, int values) {
  if (is_far(job, from)) count(job, from, job->rank, nic, values);
}

double take_wire_us(Job* job) {
  MPI_Comm domain = MPI_COMM_NULL;
  int members = 0;
  MPI_Comm_split(MPI_COMM_WORLD, domain_of(job->comm, job->rank), 0, &domain);
  MPI_Comm_size(domain, &members);

  const int bytes = job->flow_count * (int)sizeof(xtopo_flow);
  int* sizes = allocate(members, sizeof *sizes);
  int* starts = allocate(members + 1, sizeof *starts);
  MPI_Allgather(&bytes, 1, MPI_INT, sizes, 1, MPI_INT, domain);
  for (int i = 0; i < members; ++i) starts[i + 1] = starts[i] + sizes[i];
  xtopo_flow* flows = allocate(starts[members], 1);
  MPI_Allgatherv(job->flows, bytes, MPI_BYTE, flows, sizes, starts, MPI_BYTE, domain);

  double wire_us = 0;
  check(xtopo_time_flows(job->comm, flows, starts[members] / (int)sizeof *flows, &wire_us));
  MPI_Allreduce(MPI_IN_PLACE, &wire_us, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  job->flow_count = 0;
  free(flows);
  free(starts);
  free(sizes);
  MPI_Comm_free(&domain);
  return wire_us;
}
