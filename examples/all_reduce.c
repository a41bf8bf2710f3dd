/* All-reduce and all-to-all over MPI, as xtopo plans them. Each process takes one GPU of a
 * simulated host, and the data stays in host memory. It checks the results, and the load on the
 * wires.
 *
 *   mpirun --oversubscribe -n 12 all_reduce mi300x-spx.xml 8 pcie-only.xml 4 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common.h"
#include "mpi_collectives.h"

enum { KIB = 1024, GIB = KIB * KIB * KIB, MOST_BYTES = 32 * KIB, ADDRESS_SIZE = 256 };

static const char* const kAlgorithms[] = {"ring", "tree", "direct", "hierarchical"};

static xtopo_prediction predict(const Job* job, xtopo_collective collective, uint64_t bytes,
                                xtopo_algorithm algorithm) {
  xtopo_prediction prediction = {.size = sizeof prediction};
  check(xtopo_predict(job->comm, collective, bytes, algorithm, XTOPO_LAUNCH_PROCESS, &prediction));
  return prediction;
}

/* Each of these two runs a collective, checks its result, and returns its time on the wires. */

static double run_all_reduce(Job* job, xtopo_algorithm algorithm, int channels, int count) {
  const long n = job->ranks;
  long* data = allocate(count, sizeof *data);
  for (long i = 0; i < count; ++i) data[i] = (job->rank + 1) * (i + 1);
  all_reduce(job, algorithm, channels, data, count);
  for (long i = 0; i < count; ++i) require(data[i] == n * (n + 1) / 2 * (i + 1), "a sum is wrong");
  free(data);
  return take_wire_us(job);
}

static double run_all_to_all(Job* job, int count) {
  const long block = count / job->ranks;
  long* in = allocate(count, sizeof *in);
  long* out = allocate(count, sizeof *out);
  for (long i = 0; i < count; ++i) in[i] = 1 + (long)job->rank * count + i;
  all_to_all(job, in, out, count);
  for (long i = 0; i < count; ++i)
    require(out[i] == 1 + i / block * count + job->rank * block + i % block, "a block is wrong");
  free(out);
  free(in);
  return take_wire_us(job);
}

/* Scaled to 1 GiB, where latency matters little, the wires must be no slower than the prediction.
 */
static void compare_with_prediction(const Job* job, const char* name, xtopo_collective collective,
                                    xtopo_algorithm algorithm, double bytes, double wire_us) {
  const double needed_us = wire_us * GIB / bytes;
  const double predicted_us = predict(job, collective, GIB, algorithm).time_us;
  printf("%s of 1 GiB: the wires need %.0f us, and the prediction is %.0f\n", name, needed_us,
         predicted_us);
  require(needed_us <= predicted_us, "the prediction is faster than the wires allow");
}

static void report_relays(const Job* job) {
  int relayed = 0;
  for (int peer = 0; peer < job->ranks; ++peer) {
    xtopo_route route = {.size = sizeof route};
    check(xtopo_get_route(job->comm, job->rank, peer, 0, &route));
    relayed += route.relay != XTOPO_NONE;
  }
  if (relayed > 0) printf("Peers that rank %d reaches through a relay: %d\n", job->rank, relayed);
}

/* Runs each algorithm over all the planned channels, with data that they divide evenly. */
static void check_loads(Job* job) {
  const int channels = job->summary.channels;
  const int count = 8 * job->ranks * channels * job->summary.p2p_channels_per_peer;
  const double bytes = (double)count * sizeof(long);
  for (xtopo_algorithm algorithm = XTOPO_RING; algorithm <= XTOPO_HIERARCHICAL; ++algorithm) {
    if (!predict(job, XTOPO_ALL_REDUCE, GIB, algorithm).possible || !can_run(job, algorithm))
      continue;
    const double wire_us = run_all_reduce(job, algorithm, channels, count);
    if (job->rank != 0) continue;
    if (algorithm == XTOPO_RING) {
      compare_rings_with_rating(job->comm, bytes, wire_us);
    } else if (algorithm == XTOPO_TREE) {
      compare_trees_with_rating(job->comm, bytes, wire_us);
    } else {
      const char* name =
          algorithm == XTOPO_DIRECT ? "Direct all-reduce" : "Hierarchical all-reduce";
      compare_with_prediction(job, name, XTOPO_ALL_REDUCE, algorithm, bytes, wire_us);
    }
  }
  const double wire_us = run_all_to_all(job, count);
  if (job->rank == 0)
    compare_with_prediction(job, "All-to-all", XTOPO_ALLTOALL, XTOPO_DIRECT, bytes, wire_us);
}

/* The choice is made for the full size, but at most MOST_BYTES are summed. */
static void run_fastest_at_each_size(Job* job) {
  for (uint64_t bytes = KIB; bytes <= GIB; bytes *= 32) {
    xtopo_prediction best = predict(job, XTOPO_ALL_REDUCE, bytes, XTOPO_FASTEST);
    if (!can_run(job, best.algorithm)) best = predict(job, XTOPO_ALL_REDUCE, bytes, XTOPO_RING);
    const int values = (int)((bytes < MOST_BYTES ? bytes : MOST_BYTES) / sizeof(long));
    const int block = (values + job->ranks - 1) / job->ranks;
    run_all_reduce(job, best.algorithm, best.channels, block * job->ranks);
    if (job->rank == 0)
      printf("%7d KiB: %s, channels: %d, predicted: %.0f us\n", (int)(bytes / KIB),
             kAlgorithms[best.algorithm], best.channels, best.time_us);
  }
}

typedef char Address[ADDRESS_SIZE];

/* How often a ring enters the switch that the first `length` characters of `name` stand for. */
static int count_entries(const Job* job, int channel, Address* addresses, const char* name,
                         size_t length) {
  int entries = 0;
  for (int rank = 0; rank < job->ranks; ++rank) {
    xtopo_seat seat = {.size = sizeof seat};
    check(xtopo_get_seat(job->comm, rank, channel, &seat));
    entries += strncmp(addresses[rank], name, length) == 0 &&
               strncmp(addresses[seat.previous], name, length) != 0;
  }
  return entries;
}

/* xtopo reads SLURM_TOPOLOGY_ADDR by itself. This only checks what it made of it. */
static void check_switches(const Job* job) {
  const char* variable = getenv("SLURM_TOPOLOGY_ADDR"); /* NOLINT(concurrency-mt-unsafe) */
  Address own = "";
  if (variable != NULL) (void)snprintf(own, sizeof own, "%s", variable);
  Address* addresses = allocate(job->ranks, sizeof *addresses);
  MPI_Allgather(own, sizeof own, MPI_CHAR, addresses, sizeof own, MPI_CHAR, MPI_COMM_WORLD);
  for (const char* dot = strchr(own, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
    for (int channel = 0; channel < job->summary.channels; ++channel)
      require(count_entries(job, channel, addresses, own, dot + 1 - own) <= 1,
              "a ring enters a switch twice");
  }
  free(addresses);
  MPI_Barrier(MPI_COMM_WORLD);
  if (job->rank == 0 && strchr(own, '.') != NULL) printf("No ring enters a switch twice.\n");
}

int main(int argc, char** argv) {
  Job job = start_job(argc, argv);
  require(job.ranks > 1, "the job needs at least two ranks");
  check_loads(&job);
  if (job.rank == 0) report_relays(&job);
  run_fastest_at_each_size(&job);
  check_switches(&job);
  if (job.rank == 0)
    printf("All results are right. Hosts: %d, ranks: %d, channels: %d\n", job.summary.hosts,
           job.ranks, job.summary.channels);
  end_job(&job);
  return 0;
}
