/* Ring and tree all-reduce over MPI, along the channels that xtopo plans. Each process takes one
 * GPU of a simulated host, and the data stays in host memory.
 *
 *   mpirun --oversubscribe -n 12 all_reduce mi300x-spx.xml 8 pcie-only.xml 4 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <xtopo/xtopo.h>

enum { CHUNK = 64 }; /* Values for each rank, on each channel. */

typedef struct Job {
  int rank;
  int ranks;
  xtopo_comm* comm;
} Job;

static void require(int holds, const char* message) {
  if (holds) return;
  (void)fprintf(stderr, "error: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(xtopo_result result) { require(result == XTOPO_OK, xtopo_last_error()); }

static void* allocate(int count, size_t size) {
  void* memory = calloc(count, size);
  if (memory == NULL) abort();
  return memory;
}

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

static void report(void* context, const xtopo_diagnostic* diagnostic) {
  const Job* job = context;
  if (job->rank == 0) (void)fprintf(stderr, "%s: %s\n", diagnostic->where, diagnostic->message);
}

/* The arguments give each host's file and number of ranks. Every rank calls this. */
static xtopo_result join(Job* job, int argc, char** argv) {
  const char* file = NULL;
  int first = 0;
  int total = 0;
  for (int i = 1; i + 1 < argc; i += 2) {
    if (job->rank >= total) {
      file = argv[i];
      first = total;
    }
    total += (int)strtol(argv[i + 1], NULL, 10);
  }
  require(argc % 2 == 1 && total == job->ranks,
          "usage: all_reduce FILE RANKS [FILE RANKS]...; the RANKS add up to mpirun's");

  char host[32];
  (void)snprintf(host, sizeof host, "NCCL_HOSTID=%d", first);
  const char* const settings[] = {host, NULL};
  const xtopo_options options = {.size = sizeof options, .input = file, .settings = settings};
  const xtopo_group group = {.size = sizeof group,
                             .rank = job->rank,
                             .ranks = job->ranks,
                             .all_gather = all_gather,
                             .report = report,
                             .context = job};
  return xtopo_create(&group, job->rank - first, &options, &job->comm);
}

/* Each chunk goes once round to be summed, and once more to be shared. */
static void ring_all_reduce(const Job* job, int channel, const xtopo_seat* seat, long* data) {
  const int n = job->ranks;
  int* ring = allocate(n, sizeof *ring);
  check(xtopo_get_ring(job->comm, channel, ring, n));
  int position = 0;
  while (ring[position] != job->rank) ++position;
  free(ring);

  for (int step = 0; step < 2 * (n - 1); ++step) {
    long arrived[CHUNK];
    const long* leaving = &data[(position - step + 2 * n) % n * CHUNK];
    long* kept = &data[(position - step - 1 + 2 * n) % n * CHUNK];
    MPI_Sendrecv(leaving, CHUNK, MPI_LONG, seat->next, 0, arrived, CHUNK, MPI_LONG, seat->previous,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < CHUNK; ++i) kept[i] = arrived[i] + (step < n - 1 ? kept[i] : 0);
  }
}

/* Each half goes up its own tree, and down again. */
static void tree_all_reduce(const Job* job, int channel, const xtopo_seat* seat, long* data) {
  const int half = job->ranks * CHUNK / 2;
  long* arrived = allocate(half, sizeof *arrived);
  for (int tree = 0; tree < 2; ++tree, data += half) {
    const int* children = seat->children[tree];
    for (int c = 0; c < 3 && children[c] != XTOPO_NONE; ++c) {
      MPI_Recv(arrived, half, MPI_LONG, children[c], channel, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for (int i = 0; i < half; ++i) data[i] += arrived[i];
    }
    if (seat->parent[tree] != XTOPO_NONE) {
      MPI_Send(data, half, MPI_LONG, seat->parent[tree], channel, MPI_COMM_WORLD);
      MPI_Recv(data, half, MPI_LONG, seat->parent[tree], channel, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
    }
    for (int c = 0; c < 3 && children[c] != XTOPO_NONE; ++c)
      MPI_Send(data, half, MPI_LONG, children[c], channel, MPI_COMM_WORLD);
  }
  free(arrived);
}

static void run(const Job* job, int channel,
                void (*all_reduce)(const Job*, int, const xtopo_seat*, long*)) {
  xtopo_seat seat = {.size = sizeof seat};
  check(xtopo_get_seat(job->comm, job->rank, channel, &seat));
  const long n = job->ranks;
  long* data = allocate(job->ranks * CHUNK, sizeof *data);
  for (long i = 0; i < n * CHUNK; ++i) data[i] = (job->rank + 1) * (i + channel);
  all_reduce(job, channel, &seat, data);
  for (long i = 0; i < n * CHUNK; ++i)
    require(data[i] == n * (n + 1) / 2 * (i + channel), "a sum is wrong");
  free(data);
}

int main(int argc, char** argv) {
  Job job = {0};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
  check(join(&job, argc, argv));

  xtopo_summary summary = {.size = sizeof summary};
  check(xtopo_get_summary(job.comm, &summary));
  for (int channel = 0; channel < summary.channels; ++channel) {
    run(&job, channel, ring_all_reduce);
    run(&job, channel, tree_all_reduce);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (job.rank == 0)
    printf("All sums are right. Hosts: %d, ranks: %d, channels: %d, rings in the model: %g GB/s\n",
           summary.hosts, summary.ranks, summary.channels, summary.ring_gb_per_s);
  xtopo_destroy(job.comm);
  MPI_Finalize();
  return 0;
}
